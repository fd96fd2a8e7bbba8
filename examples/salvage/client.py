"""Plays Salvage by itself: python client.py [URL...]"""

import asyncio
import math
import sys
from typing import Any

from hordehost_client import Client, RequestError


def offset(here: list[float], there: list[float]) -> tuple[float, float]:
    return there[0] - here[0], there[2] - here[2]


async def take_turn(client: Client) -> None:
    """Shoot the nearest enemy, while fetching scrap or spending it."""
    room = client.replica
    here, mine = room.players[client.seat]["position"], room.player_props[client.seat]
    shop = room.props["shop"]
    drops = [drop["position"] for key, drop in room.props.items() if key.startswith("scrap:")]
    foes = [enemy["position"] for enemy in room.enemies.values() if enemy["health"]]

    def distance(there: list[float]) -> float:
        return math.dist(here, there)

    shopping = mine["scrap"] >= shop["prices"]["barrel"] and mine["barrel"] < 3
    goal = shop["position"] if shopping or not drops else min(drops, key=distance)
    if shopping and distance(goal) < shop["radius"] - 1:
        try:
            print("bought a barrel, with", await client.request("buy", item="barrel"), "scrap left")
        except RequestError as refusal:
            print("refused:", refusal)

    (dx, dz), far = offset(here, goal), max(1.0, distance(goal))
    yaw = math.degrees(math.atan2(*offset(here, min(foes, key=distance, default=here))))
    await client.send_input(move=(dx / far, dz / far), yaw=yaw, fire=bool(foes))


async def main(urls: list[str]) -> None:
    async with Client(urls, "yard", name="Scrapper") as client:

        def show(event: dict[str, Any]) -> None:
            print(event["name"], event["data"])

        client.on("custom", show)
        client.on("notice", show)
        client.on("migrated", lambda _: print("moved, with", client.replica.player_props))
        while not (outcome := (client.replica.round or {}).get("outcome")):
            await take_turn(client)
            await client.next_frame()
        print(outcome)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:] or ["ws://127.0.0.1:7420"]))
