"""Prediction, knockback, poses and claims on a real host."""

import pytest

from tests.js.node import script

pytestmark = pytest.mark.parametrize("format", ["msgpack", "json"])

LAGGING = """
    const { WebSocket: Real } = await import("ws");
    let line = Promise.resolve(), sent = 0;
    /** Sends 60 ms late, and now and then stalls for 300. */
    class WebSocket extends Real {
      send(data) {
        const due = new Promise((resolve) => setTimeout(resolve, ++sent % 17 ? 60 : 300));
        line = line.then(() => due).then(() => super.send(data, () => {}));
      }
    }
"""


async def test_the_host_puts_the_player_where_each_input_was_predicted_to(url, format):
    compared, path = await script(
        LAGGING
        + """
        const client = await new Client(url, { format, WebSocket, scenario: "yard" }).connect();
        await client.mesh();
        await client.next("frame");
        const predicted = [client.predict()], compared = [];
        client.on("frame", ({ acks }) => compared.push([predicted[acks[0]], client.me.position]));
        const stop = client.drive(() => {
          const angle = predicted.length < 12 ? -1.4 : predicted.length / 9 - 0.6;
          const controls = { move_x: Math.sin(angle), move_z: Math.cos(angle) };
          predicted.push(client.predict(controls));
          return controls;
        });
        await client.next("frame", ({ acks }) => acks[0] >= 45);
        stop();
        await client.leave();
        return [compared, predicted.slice(0, 45)];
        """,
        url=url,
        format=format,
    )

    for predicted, actual in compared:
        assert predicted == pytest.approx(actual, abs=0.00501)
    assert -1.3 < min(x for x, _, _ in path) < -1, "it walked into the gate"


async def test_a_pose_is_taken_unless_it_is_out_of_reach(url, format):
    near, placed = await script(
        """
        const client = await new Client(url, { format, scenario: "poses" }).connect();
        const [x, y, z] = client.me.position;
        client.input({ position: [x + 0.1, y, z] });
        await client.next("frame", ({ acks }) => acks[0] === 1);
        const near = client.me.x - x;
        client.input({ position: [x + 500, y, z] });
        const placed = await client.next("placed");
        await client.leave();
        return [near, placed[0] - x];
        """,
        url=url,
        format=format,
    )

    assert near == pytest.approx(0.1)
    assert placed < 20


async def test_poses_wait_for_the_host_as_inputs_do(url, format):
    sent, moved, placed = await script(
        """
        const client = await new Client(url, { format, scenario: "poses" }).connect();
        const [x, y, z] = client.me.position;
        let sent = 0, placed = 0;
        client.on("placed", () => placed++);
        while (client.input({ position: [x + 0.25 * (sent + 1), y, z] })) sent++;
        await client.next("frame", ({ acks }) => acks[0] === sent);
        const moved = client.me.x - x;
        await client.leave();
        return [sent, moved, placed];
        """,
        url=url,
        format=format,
    )

    assert (sent, moved, placed) == (20, pytest.approx(5), 0)


async def test_a_claimed_hit_hurts(url, format):
    hurt, target = await script(
        """
        const client = await new Client(url, { format, scenario: "poses" }).connect();
        const { id } = await client.next("arrived");
        await client.next("frame");
        client.claim([id]);
        const hurt = await client.next("enemy_damaged");
        await client.leave();
        return [hurt, id];
        """,
        url=url,
        format=format,
    )

    assert (hurt["id"], hurt["by"]) == (target, 0)


async def test_knockback_is_followed_as_the_host_plays_it(url, format):
    compared = await script(
        """
        const client = await new Client(url, { format }).connect();
        await client.mesh();
        await client.next("movement_changed", ({ reason }) => reason === "knockback");
        const compared = [];
        while (compared.length < 10) {
          await client.next("frame", () => compared.push([client.predict(), client.me.position]));
        }
        await client.leave();
        return compared;
        """,
        url=url,
        format=format,
    )

    assert compared[0] != compared[-1]
    for predicted, actual in compared:
        assert predicted == pytest.approx(actual, abs=0.00501)
