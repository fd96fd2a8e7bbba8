"""`hordehost rooms`: see and move live rooms."""

import json
import os
import sys
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import quote

import typer
from typer import Argument, Option

from hordehost_protocol.errors import UserError, choices, file_errors
from hordehost_tools.cli.named_values import named_values
from hordehost_tools.cli.options import AsJson, ConfigFile, StoreUrl, duration, host_settings, show

if TYPE_CHECKING:
    from hordehost_tools.admin import Cluster

Json = dict[str, Any]
RoomName = Annotated[str, Argument(metavar="ROOM")]
SaveId = Annotated[str, Argument(metavar="SAVE", help="Its id, as `rooms saves` shows it.")]
_HOST = "A host's name, URL, address or port."

app = typer.Typer(
    help="List, inspect, follow, control, move and close live rooms, and see to saves."
)


def _ask(store: str | None, work: Callable[["Cluster"], Awaitable[Json]]) -> Json:
    import asyncio

    from hordehost_tools.admin import cluster

    async def run() -> Json:
        async with cluster(host_settings(store=store)) as hosts:
            return await work(hosts)

    return asyncio.run(run())


def _ask_room(store: str | None, room: str, action: str, body: Json | None = None) -> Json:
    return _ask(store, lambda hosts: hosts.call_room(room, action, body))


def _print_table(rows: Sequence[Json], columns: Sequence[str]) -> None:
    cells = [[name.upper() for name in columns]]
    cells += [[str(row.get(name, "-")) for name in columns] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for line in cells:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


@app.callback(invoke_without_command=True)
def _default(
    context: typer.Context,
    store: StoreUrl = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    if config:
        store = host_settings(config, store=store).store.get_secret_value()
    if context.invoked_subcommand is None:
        list_(store, as_json)
    else:
        context.default_map = {context.invoked_subcommand: {"store": store, "as_json": as_json}}


@app.command("list")
def list_(store: StoreUrl = None, as_json: AsJson = False) -> None:
    """Show the hosts and the rooms. This is the default."""
    overview = _ask(store, lambda hosts: hosts.overview())
    if as_json:
        show(overview, as_json)
        return
    _print_table(overview["hosts"], ("name", "url", "rooms", "load", "draining"))
    print()
    columns = ("room", "scenario", "state", "host", "epoch", "tick", "players", "enemies")
    _print_table(overview["rooms"], (*columns, "sync_problems"))
    for host in overview["hosts"]:
        if "error" in host:
            print(f"warning: {host['name']}: {host['error']}", file=sys.stderr)
    for room in overview["rooms"]:
        if "reason" in room:
            print(f"warning: {room['room']}: {room['reason']}", file=sys.stderr)


@app.command()
def inspect(room: RoomName, store: StoreUrl = None, as_json: AsJson = False) -> None:
    """Show a room's players with their sync reports, and its spawners."""
    print(json.dumps(_ask_room(store, room, ""), indent=None if as_json else 2))


@app.command()
def follow(
    room: RoomName,
    director: Annotated[str | None, Option(metavar="NAME", help="Show only this one's.")] = None,
    seconds: Annotated[float | None, duration("Default: until the room closes.")] = None,
    store: StoreUrl = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON lines.")] = False,
) -> None:
    """Show each decision of a room's directors as it is made, whichever host has the room."""
    import asyncio

    from hordehost_tools import following

    def show_line(line: Json) -> None:
        if director in (None, line.get("director", director)):
            print(json.dumps(line) if as_json else following.as_text(line), flush=True)

    async def work(hosts: "Cluster") -> Json:
        if director is not None:
            status = await hosts.call_room(room)
            if director not in (names := [spawner["spawner"] for spawner in status["spawners"]]):
                raise UserError(f"{room} has no director {director!r}; {choices(director, names)}")
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await following.follow(hosts, room, show_line)
        return {}

    _ask(store, work)


@app.command()
def control(
    room: RoomName,
    action: Annotated[str, Argument(help="As a client's request names it.")],
    args: Annotated[list[str] | None, Argument(metavar="NAME=VALUE")] = None,
    store: StoreUrl = None,
    as_json: AsJson = False,
) -> None:
    """Make a request of a room as an admin."""
    named = named_values(args or ())
    show(_ask_room(store, room, "/control", {"action": action, "args": named}), as_json)


@app.command()
def migrate(
    room: RoomName,
    to: Annotated[str | None, Option(metavar="HOST", help=f"{_HOST} Default: the idlest.")] = None,
    store: StoreUrl = None,
    as_json: AsJson = False,
) -> None:
    """Move a room to another host while it plays."""
    show(_ask_room(store, room, "/migrate", {"to": to}), as_json)


@app.command()
def drain(
    host: Annotated[str, Argument(help=_HOST)],
    undo: Annotated[bool, Option("--undo", help="Let the host take rooms again.")] = False,
    store: StoreUrl = None,
    as_json: AsJson = False,
) -> None:
    """Move all of a host's rooms away, and give it no more. It fails if any has to stay."""
    outcome = _ask(store, lambda hosts: hosts.drain(host, undo))
    show(outcome, as_json)
    if outcome["stayed"]:
        raise typer.Exit(1)


@app.command()
def close(room: RoomName, store: StoreUrl = None, as_json: AsJson = False) -> None:
    """End a room for good."""
    show(_ask_room(store, room, "/close", {}), as_json)


def _ask_save(store: str | None, save: str, action: str = "", body: Json | None = None) -> Json:
    return _ask(store, lambda hosts: hosts.call_any(f"/saves/{quote(save, '')}{action}", body))


@app.command()
def saves(store: StoreUrl = None, as_json: AsJson = False) -> None:
    """Show the saves that have not expired."""
    found = _ask(store, lambda hosts: hosts.saves())
    if as_json:
        show(found, as_json)
        return
    for row in found["saves"]:
        players = row.get("players", ())
        row["players"] = ", ".join(repr(each["player"] or each["name"]) for each in players)
    _print_table(found["saves"], ("save", "scenario", "saved_at", "keep_days", "used", "players"))


@app.command()
def export_save(
    save: SaveId,
    file: Path,
    remove: Annotated[bool, Option("--remove", help="Leave only its record in the store.")] = False,
    store: StoreUrl = None,
    as_json: AsJson = False,
) -> None:
    """Write a save to a file, sealed."""
    found = _ask_save(store, save)
    if (sealed := found.pop("sealed")) is None:
        raise UserError(f"{save} has been used" if found["used"] else f"{save} has left the store")
    with file_errors(f"cannot write {file}"), file.open("wb") as written:
        written.write(sealed.encode())
        written.flush()
        os.fsync(written.fileno())  # It may be about to become the only copy.
    show(found | (_ask_save(store, save, "/remove", {}) if remove else {}), as_json)


@app.command()
def import_save(file: Path, store: StoreUrl = None, as_json: AsJson = False) -> None:
    """Put a sealed save back, so that its players can resume it."""
    with file_errors(f"cannot read {file}"):
        body = {"sealed": file.read_text(encoding="ascii", errors="replace")}
    show(_ask(store, lambda hosts: hosts.call_any("/saves", body)), as_json)


@app.command()
def revoke_save(save: SaveId, store: StoreUrl = None, as_json: AsJson = False) -> None:
    """Delete a save's match, and refuse any copy of it from now on."""
    show(_ask_save(store, save, "/revoke", {}), as_json)
