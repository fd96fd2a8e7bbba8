"""`hordehost bots`."""

import secrets
from contextlib import nullcontext
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from hordehost_protocol.errors import UserError
from hordehost_tools.cli.options import AsJson, ConfigFile, duration, show
from hordehost_tools.cli.token import PrivateKey, SecretFile, signing_key


class BotMode(StrEnum):
    FIGHT = "fight"
    IDLE = "idle"


class Transport(StrEnum):
    AUTO = "auto"
    WEBSOCKET = "websocket"


def bots(
    urls: Annotated[
        list[str], typer.Argument(metavar="URL", help="Hosts, such as ws://127.0.0.1:7420.")
    ],
    rooms: Annotated[int, Option(min=1, max=10_000, help="How many rooms to fill.")] = 1,
    players: Annotated[int, Option(min=1, max=32, help="Bots in each room.")] = 4,
    seconds: Annotated[float, duration("How long to play, once all are in.")] = 30.0,
    events: Annotated[
        Path | None, Option(metavar="DIR", help="Write each bot's events to ROOM.PLAYER.jsonl.")
    ] = None,
    room: Annotated[
        str | None,
        Option(help="The room's name. Several get -1, -2 and so on. Default: a new one."),
    ] = None,
    code: Annotated[str | None, Option(help="Join the lobby's room that has this code.")] = None,
    scenario: Annotated[str | None, Option(help="Default: the host's first.")] = None,
    mode: Annotated[BotMode, Option("--bots", help="Idle bots only watch.")] = BotMode.FIGHT,
    transport: Annotated[
        Transport, Option(help="With auto, bots move to datagrams if those pass.")
    ] = Transport.AUTO,
    ca: Annotated[
        Path | None, Option("--ca", metavar="PATH", help="Trust these PEM certificates for wss://.")
    ] = None,
    ticket_secret_file: SecretFile = None,
    private_key: PrivateKey = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Load-test hosts with bots. It fails if any bot meets an error or a sync problem."""
    import asyncio

    from hordehost_client.addresses import hosts_and_room
    from hordehost_server.process.daemon import on_stop_signal, run_loop
    from hordehost_server.room.codes import room_of
    from hordehost_tools.bots import display
    from hordehost_tools.bots.pool import BotPlan, BotPool, prepare_process

    hosts, in_url = hosts_and_room([_websocket_url(url) for url in urls])
    given = room or in_url
    if code:
        if given or rooms > 1:
            raise UserError("--code names the only room, so give no other")
        given = room_of(code)
    stem = given or f"bots-{secrets.token_hex(2)}"
    names = [stem] if given and rooms == 1 else [f"{stem}-{n + 1}" for n in range(rooms)]
    key = signing_key(config, ticket_secret_file, private_key)
    fight = mode is BotMode.FIGHT
    how: dict[str, Any] = {"key": key, "ca_file": ca, "code": code, "transport": transport.value}
    plan = BotPlan(tuple(hosts), names, players, scenario, fight, events, **how)

    async def run() -> dict[str, Any]:
        prepare_process()
        pool, stop = BotPool(plan), asyncio.Event()
        on_stop_signal(stop.set)
        with nullcontext() if as_json else display.progress(pool, seconds):
            await pool.run(lambda: stop.is_set() or pool.seconds > seconds)
        return pool.summary()

    summary = run_loop(run())
    if not summary["clients"] and summary["errors"]:
        raise UserError(next(iter(summary["error_reasons"])))
    show(summary, as_json)
    if summary["errors"] or summary["sync_problems"]:
        raise typer.Exit(1)


def _websocket_url(url: str) -> str:
    """People also type the address that they would give a browser, or no scheme at all."""
    if url.startswith(("http://", "https://")):
        return f"ws{url.removeprefix('http')}"
    return url if "://" in url else f"ws://{url}"
