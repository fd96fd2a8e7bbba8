"""What this build finds in a store. Only `store_release` uses it: the tests look from outside."""

import json
import sqlite3
from collections import defaultdict
from contextlib import closing

from hordehost_director.loading.stored import compiled_from_bytes, mesh_hash_in
from hordehost_director.scripting.importing import load_rules
from hordehost_protocol.commands import ADMIN, COMMANDS, Back, from_rows
from hordehost_protocol.encoding import unpack
from hordehost_protocol.events import stamp
from hordehost_protocol.replication.replica import Replica
from hordehost_protocol.wire.state import SHOWN_COLUMNS, empty_table
from hordehost_server.cluster.records import Ownership
from hordehost_server.room.state import JournalEntry, RoomState
from hordehost_world.nav import NavMesh
from tests.match.game import snapshot_of

COMMAND_NAMES = {shape.name for shape in COMMANDS.by_type.values()} | {"admin request"}
FUTURE_TICKS = 400
FUTURE_COMMANDS = (
    "On the first tick, Back for each taken player's seat in ascending order. Then none, "
    f"for {FUTURE_TICKS} ticks in all."
)


class StoreContents:
    def __init__(self, path, rules_files):
        self.collections = defaultdict(dict)
        with closing(sqlite3.connect(path)) as db:
            query = "SELECT shelf, name, value FROM entries ORDER BY shelf, name"
            for collection, name, value in db.execute(query):
                self.collections[collection][name] = value
        self._rulebooks = [load_rules(file) for file in rules_files]
        self._owners = {
            name: Ownership.from_bytes(data) for name, data in self.collections["rooms"].items()
        }

    def webhooks(self):
        return {
            webhook_id: body.decode()
            for collection, entries in self.collections.items()
            if collection.startswith("letters:")
            for webhook_id, body in entries.items()
        }

    def describe(self, room):
        """The room as of its `checkpoint` and, if a journal goes on from there, its `last` tick."""
        owner, state = self._owners[room], self._restore(room)
        found = {"scenario": owner.scenario, "epoch": owner.epoch, "parked": owner.owner is None}
        found["checkpoint"] = _describe(state.match)
        if entries := [entry for entry in self._journal(owner) if entry.tick > state.match.tick]:
            state.replay(entries)
            found["last"] = _describe(state.match)
            commands = [command for entry in entries for command in from_rows(entry.commands)]
            found["journal"] = sorted({_command_name(*command) for command in commands})
        return found

    def future(self, room):
        """The events, and the state table's checksums, that `FUTURE_COMMANDS` lead to."""
        match, events, checksums = self._restore(room).match, [], []
        commands, rate = [(seat, Back()) for seat in match.party.seats], match.timeline.tick_rate
        for _ in range(FUTURE_TICKS):
            rows, commands = match.step(commands).events, []
            events += stamp(rows, match.seq, match.tick, rate, match.compiled.names)
            checksums.append(match.checksum)
        return {"events": events, "checksums": checksums}

    def _restore(self, room):
        data = self.collections["stages"][self._owners[room].scenario_hash]
        mesh = NavMesh.from_bytes(self.collections["meshes"][mesh_hash_in(data)])
        compiled = compiled_from_bytes(data, mesh, self._rulebooks)
        return RoomState.restore(compiled, self.collections["checkpoints"][room])

    def _journal(self, owner):
        batches = self.collections.get(f"journal:{owner.owner}", {}).values()
        rows = [unpack(row) for batch in batches for row in unpack(batch)]
        return [JournalEntry(*fields) for tag, *fields in rows if tag == owner.tag]


def _command_name(seat, command):
    return "admin " * (seat == ADMIN) + COMMANDS.by_type[type(command)].name


def _describe(match):
    replica = Replica(match.compiled.public)
    table = empty_table(len(match.world.table))
    table[:, :SHOWN_COLUMNS] = match.world.table
    replica.load(snapshot_of(match, table))
    lives, timers = replica.latest["life_changed"], match.rules.timers.queue if match.rules else ()
    return {
        "tick": match.tick,
        "seq": match.seq,
        "players": [
            {**player, "life": lives[seat]["state"], "props": replica.player_props.get(seat, {})}
            for seat, player in replica.players.items()
        ],
        "enemies": [
            {**enemy, "props": replica.enemy_props.get(number, {})}
            for number, enemy in replica.enemies.items()
        ],
        "projectiles": [
            {key: projectile[key] for key in ("id", "look", "seat", "enemy")}
            for projectile in replica.projectiles.values()
        ],
        "telegraphs": [
            {key: telegraph[key] for key in ("id", "telegraph", "lands_tick")}
            for telegraph in replica.telegraphs.values()
        ],
        "shields": len(replica.shields),
        "doors": replica.doors,
        "orders": [
            {"spawner": name, "kind": order.kind, "group": order.group, "due_tick": order.due_tick}
            for name, director in match.directors.items()
            for order in director.spawner.tally.pending
        ],
        "round": replica.round and replica.round["phase"],
        "ready": list(replica.latest["lobby_changed"][None]["ready"]),
        "props": replica.props,
        "rules_state": match.rules and json.loads(match.rules.state.saved)[0],
        "timers": [
            {"due_tick": t.due_tick, "function": t.function, "args": json.loads(t.arguments)[0]}
            for t in timers
        ],
    }
