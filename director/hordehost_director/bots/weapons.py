"""What a bot knows of its weapons."""

from hordehost_director.bots.tables import BotTables, range_m
from hordehost_protocol.events import LoadoutChanged, WeaponChanged
from hordehost_world.jit import Record

EMPTY_S = 20.0
"""Only the equipped weapon's ammo is reported, so an empty one is tried again after this long."""


def see_weapon(tables: BotTables, bot: Record, status: WeaponChanged, tick: int) -> None:
    equipped = usable = 0
    if status.weapon is not None:
        equipped = tables.weapon_rows[tables.scenario["names"][status.weapon]]
        empty_ticks, loaded = bot["empty_ticks"], status.loaded
        is_empty = status.spare == 0 and not loaded
        empty_ticks[equipped] = tick + round(EMPTY_S * tables.tick_rate) if is_empty else 0
        stocked = (number - 1 for number in status.carried if empty_ticks.item(number - 1) <= tick)
        usable = sum(1 << row for row in stocked) or 1 << equipped
        is_low = (
            loaded is not None and 2 * loaded <= tables.scenario["weapons"][equipped]["magazine"]
        )
        bot["may_reload"] = is_low and status.spare != 0 and status.reloaded_tick is None
    bot["equipped"] = equipped
    if usable != bot["usable"]:
        bot["usable"] = usable
        _note_range(bot)


def see_loadout(tables: BotTables, bot: Record, loadout: LoadoutChanged) -> None:
    bot["automatic"] = sum(1 << tables.weapon_rows[name] for name in loadout.automatic)
    for row, weapon in enumerate(tables.scenario["weapons"]):
        bot["ranges_m"][row] = range_m({**weapon, **loadout.figures.get(weapon["name"], {})})
    _note_range(bot)


def _note_range(bot: Record) -> None:
    bits, ranges_m = int(bot["usable"] or bot["automatic"]), bot["ranges_m"].tolist()
    bot["range_m"] = max((each for row, each in enumerate(ranges_m) if bits >> row & 1), default=0)
