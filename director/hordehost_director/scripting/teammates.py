"""The bots that rules add and remove. Their handles come and go at once, before any hook runs."""

from hordehost_director.scripting.context import REQUEST_STEPS, RulesContext
from hordehost_director.scripting.players import Player, PlayersBySeat
from hordehost_director.scripting.values import checked_name
from hordehost_director.state.seats import Teammate
from hordehost_protocol.events import EVENTS, PlayerJoined, PlayerLeft


def add(run: RulesContext, players: PlayersBySeat, name: str, skill: str | None) -> Player | None:
    party = run.match.party
    teammate = Teammate(checked_name(name), skill or party.bot_settings.skill)
    run.meter.spend(REQUEST_STEPS)
    # A seat that still has a handle was left in this tick, and `on_leave` has yet to hear of it.
    if not (empty := [seat for seat in party.empty_seats() if seat not in players]):
        return None
    seat = empty[-1]  # The host may have promised the first to someone who is about to join.
    party.add_teammate(seat, teammate)
    players[seat] = Player(run, players, seat, name, None)
    _announce(run, PlayerJoined, players[seat])
    return players[seat]


def remove(run: RulesContext, players: PlayersBySeat, player: Player) -> bool:
    run.meter.spend(REQUEST_STEPS)
    # A bot may already fill the seat of a client of whose leaving the hooks have yet to hear.
    is_seated = player._is_in(run) and player.seat in run.match.party.state.teammates
    if not (is_seated and player._is_teammate):
        return False
    run.match.party.remove_teammate(player.seat)
    _announce(run, PlayerLeft, players.pop(player.seat))
    return True


def _announce(run: RulesContext, event: type, player: Player) -> None:
    code, rows = EVENTS.by_type[event].code, run.match.timeline.events
    run.announced.append((next(row for row in reversed(rows) if row[0] == code), player))
