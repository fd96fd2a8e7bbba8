"""`hordehost token`."""

import json
import time
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from hordehost_protocol.errors import UserError
from hordehost_tools.cli.named_values import named_values
from hordehost_tools.cli.options import AsJson, ConfigFile, host_settings

if TYPE_CHECKING:
    from hordehost_server.transport.tickets import TicketKey

SecretFile = Annotated[
    Path | None, Option(metavar="PATH", help="Default: HORDEHOST_TICKET_SECRET, or as in --config.")
]
PrivateKey = Annotated[
    Path | None, Option(metavar="PATH", help="The PEM key, if the hosts have its public half.")
]

Claims = Annotated[
    list[str] | None, Option(metavar="NAME=VALUE", help="For `player.claims`. The value is YAML.")
]


class Role(StrEnum):
    PLAYER = "player"
    SPECTATOR = "spectator"
    BOT = "bot"


def signing_key(
    config: Path | None, secret_file: Path | None, private_key: Path | None
) -> "TicketKey | None":
    from hordehost_server.transport.tickets import pem_keys, shared_key

    if private_key:
        return pem_keys(private_key, private=True)[0]
    secret = host_settings(config, ticket_secret=None, ticket_secret_file=secret_file).ticket_secret
    return shared_key(secret.get_secret_value()) if secret else None


def token(
    player: Annotated[str, Argument(help="Your own id for the player.")],
    room: Annotated[str | None, Option(help="The one room that it opens. Default: any.")] = None,
    role: Annotated[
        Role, Option(help="A spectator only watches. The rules may direct a bot.")
    ] = Role.PLAYER,
    name: Annotated[str | None, Option(help="Default: the player chooses.")] = None,
    claim: Claims = None,
    seconds: Annotated[int, Option(min=1, max=365 * 86400, help="Until it expires.")] = 3600,
    ticket_secret_file: SecretFile = None,
    private_key: PrivateKey = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Sign a ticket that lets a player join, as your backend would."""
    from hordehost_server.transport.tickets import RESERVED_CLAIMS, ticket_from

    custom = named_values(claim or ())
    if taken := sorted(RESERVED_CLAIMS.intersection(custom)):
        raise UserError(f"--claim {taken[0]}: a ticket uses that name itself; choose another")
    ticket = ticket_from(player, room, role.value, name, custom=custom)
    if not (key := signing_key(config, ticket_secret_file, private_key)):
        raise UserError(
            "there is no key to sign with; set HORDEHOST_TICKET_SECRET, "
            "or give --ticket-secret-file, --private-key or --config"
        )
    signed, expires = key.sign(ticket, seconds), round(time.time() + seconds)
    described = {"ticket": signed, **ticket._asdict(), "expires": expires}
    print(json.dumps(described) if as_json else signed)
