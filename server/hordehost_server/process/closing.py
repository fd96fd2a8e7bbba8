"""What is stored in the write that closes a room: its save, or the result of its last round."""

from hordehost_server.cluster.owned_rooms import OwnedRoom
from hordehost_server.cluster.saves.contents import SaveContents, record_of
from hordehost_server.cluster.saves.records import CONTENTS, OUTGOING
from hordehost_server.cluster.saves.storage import Saves, storing, suspended
from hordehost_server.cluster.writer import Attachment
from hordehost_server.telemetry.logs import log
from hordehost_server.webhooks.outbox import WebhookOutbox
from hordehost_server.webhooks.payloads import last_webhooks_of, save_webhook

POSTED_BYTES_MAX = 512 * 1024
"""A larger save is only announced. Sealed and as text, this much stays below 1 MB."""


def attach_to_close(
    saves: Saves, outbox: WebhookOutbox | None, owned: OwnedRoom
) -> Attachment | None:
    if owned.room.is_suspended:
        return _saving(saves, outbox, owned)
    return outbox.attach(last_webhooks_of(owned.room)) if outbox else None


def _saving(saves: Saves, outbox: WebhookOutbox | None, owned: OwnedRoom) -> Attachment:
    """Whatever becomes of its webhook, a save stays in the store until the backend has it."""
    room, record = owned.room, record_of(owned)
    contents, posting, sealed = SaveContents.of(room.match).to_bytes(), None, None
    is_for_backend = room.scenario.saves.to == "backend"
    if outbox:
        if is_for_backend and len(contents) <= min(POSTED_BYTES_MAX, outbox.spare_bytes // 2):
            sealed = saves.seal(record, contents)
        posting = outbox.attach([save_webhook(room, record, sealed)])
    changes = storing(record, contents, OUTGOING if sealed else CONTENTS)

    def on_stored() -> None:
        saves.remember(owned, changes)
        room.last_messages = {s.seat: suspended(record.token(s.seat)) for s in record.seats}
        log.info("room saved", room=room.name, save=record.id, size=len(contents))
        if is_for_backend and not sealed:
            log.warning("save is not posted, and stays in the store", save=record.id)
        if posting:
            posting.on_stored()

    return Attachment({**changes, **(posting.changes if posting else {})}, on_stored)
