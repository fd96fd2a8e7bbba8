"""Views and the lane on a real host, beside a client that has the exact stream."""

import math

from tests.js.node import script

LOSSY = """
    const { default: dgram } = await import("node:dgram");
    const create = dgram.createSocket;
    let seed = 1, loss = 0.2;
    const passes = () => (seed = (seed * 48271) % 2147483647) / 2147483647 >= loss;
    dgram.createSocket = (type) => {
      const udp = create(type), { send, emit } = udp;
      udp.send = (...args) => passes() && send.apply(udp, args);
      udp.emit = (name, ...args) => (name !== "message" || passes())
        && emit.call(udp, name, ...args);
      return udp;
    };
"""


async def test_play_goes_on_through_loss_a_fallback_and_the_return(url):
    seen = await script(
        LOSSY
        + """
        const exact = new Client(url, { scenario: "ranged", exact: true, transport: "websocket" });
        const client = new Client(url), heard = [[], []], ticks = [], transports = new Set();
        [exact, client].forEach((it, at) => it.on("event", (event) => heard[at].push(event)));
        exact.on("frame", () => transports.add(exact.transport));
        await exact.connect();
        await client.connect();
        client.on("frame", ({ tick }) => ticks.push(tick));
        client.drive(() => ({ move_x: Math.cos(client.scene().tick / 9), fire: true }));
        const playsBy = async (transport, frames) => {
          while (frames--) await client.next("frame", () => client.transport === transport);
        };
        await playsBy("datagram", 50);
        loss = 1;
        await playsBy("websocket", 10);
        loss = 0;
        await playsBy("datagram", 10);
        const reply = await client.request("set_sync", { interval: 0.25 }).then(() => "ok");
        await client.leave();
        await exact.next("frame");
        await exact.leave();
        const { stats, report } = client;
        return { heard, ticks, reply, stats, report, transports: [...transports] };
        """,
        url=url,
    )

    (everything, heard), ticks = seen["heard"], seen["ticks"]
    assert heard == [it for it in everything if heard[0]["seq"] <= it["seq"] <= heard[-1]["seq"]]
    assert any(event["event"] == "fired" for event in heard)
    assert ticks == sorted(set(ticks)) and ticks[-1] - ticks[0] >= len(ticks), "some were skipped"
    assert (seen["reply"], seen["stats"]["reconnects"]) == ("ok", 0)
    assert seen["transports"] == ["websocket"]
    assert seen["stats"]["digests"] > 4 and not any(seen["report"]["counts"].values())


async def test_a_view_shows_what_is_in_range_and_nearly_where_it_is(url):
    truths, views, mismatches, entered = await script(
        """
        const exact = await new Client(url, { scenario: "ranged", exact: true }).connect();
        const client = new Client(url, { transport: "websocket" });
        const [truths, views] = [exact, client].map((it) => {
          const byTick = {};
          it.on("frame", ({ tick }) => {
            const places = [...it.room.enemies].map(([id, { position }]) => [id, position]);
            byTick[tick] = { me: it.me?.position, enemies: Object.fromEntries(places) };
          });
          return byTick;
        });
        let nodes, entered = 0, mismatches = 0;
        client.on("snapshot", () => (nodes = new Set(client.room.enemies.keys())));
        client.on("spawned", ({ id }) => client.room.enemies.has(id) && nodes.add(id));
        client.on("enemy_entered", ({ id }) => nodes.add(id) && entered++);
        client.on("despawned", ({ id }) => nodes.delete(id));
        client.on("enemy_left", ({ id }) => nodes.delete(id));
        client.on("frame", ({ tick }) => {
          const drawn = client.sceneAt(tick).enemies.map(({ id }) => id);
          mismatches += `${drawn}` !== `${[...nodes].sort((a, b) => a - b)}`;
        });
        await client.connect();
        await client.next("frame", () => entered >= 5);
        await client.leave();
        await exact.next("frame");
        await exact.leave();
        return [truths, views, mismatches, entered];
        """,
        url=url,
    )

    hidden = 0
    for tick, view in views.items():
        for key, position in truths[tick]["enemies"].items():
            if key in view["enemies"]:
                assert math.dist(view["enemies"][key], position) < 0.1
            else:
                assert math.dist(view["me"], position) > 7.9
                hidden += 1
    assert (hidden > 0, entered >= 5, mismatches) == (True, True, 0)
