"""Travel, options and saves in the JavaScript client."""

import asyncio

import pytest

from hordehost_client import Client
from tests.js.node import script
from tests.rig.processes import Site, until
from tests.travel.conftest import CAMPAIGN
from tests.viewer.browser import KEEP


@pytest.fixture(scope="module")
def campaign(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("campaign")) as site:
        yield asyncio.run(site.host(CAMPAIGN, KEEP, "--lease", 10))


async def test_a_player_loads_through_a_hand_off_and_is_then_predicted_on_the_new_map(site):
    first, _ = await site.cluster(2, CAMPAIGN)
    body = """
        const levels = [];
        const client = new Client(url, { onLevel: async ({ level }) => {
            levels.push(level);
            if (level === "cellar") await client.next("snapshot", () => client.epoch > 1);
        }});
        await client.connect();
        const stop = client.drive(() => ({ move_x: -1 }));
        await client.next("frame", () => client.me.x < -1);
        await client.request("go", { level: "cellar" });
        await client.next("snapshot", () => client.room.visit);
        const { players, enemies } = client.scene();
        const held = [client.ready, players[1].x > 100, enemies.length];
        await client.next("travel_changed", ({ phase }) => phase === "playing");
        const epoch = client.epoch;
        await client.next("frame", () => client.me.x < 101);
        const ahead = client.predict({ move_z: 1 })[2] > client.me.z;
        stop();
        const tick = client.room.tick;
        await client.next("frame", () => client.room.tick > tick + 10);
        const errorM = Math.hypot(...client.predict().map((at, i) => at - client.me.position[i]));
        await client.leave();
        return { levels, held, epoch, ahead, isExact: errorM < 0.02 };
    """

    async with Client(first.url, "r") as other, site.admin() as admin:
        playing = asyncio.create_task(script(body, url=f"{first.url}/rooms/r"))
        await until(lambda: other.replica.travel["waiting"] == [1] or playing.done(), 60)
        await admin.call(await admin.host_of("r"), "/rooms/r/migrate", {})
        result = await playing

    assert result == {
        "levels": ["street", "cellar"],
        "held": [False, True, 0],
        "epoch": 2,
        "ahead": True,
        "isExact": True,
    }


async def test_a_joiner_and_a_spectator_load_only_the_level_that_the_room_is_in(campaign):
    body = """
        const ann = await new Client(url).connect();
        const first = (await ann.mesh()).vertices[0];
        ann.request("go", { level: "roof" });
        await ann.next("travel_changed", ({ phase }) => phase === "playing");
        const seen = [];
        for (const options of [{ format: "json" }, { spectate: true }]) {
            const client = new Client(url, options);
            client.onLevel(({ level }) => seen.push(level));
            const [mesh] = await Promise.all([client.mesh(), client.connect()]);
            seen.push(mesh.vertices[0] >= 200);
            await client.leave();
        }
        await ann.leave();
        return [first < 100, seen];
    """

    assert await script(body, url=f"{campaign.url}/rooms/late") == [True, ["roof", True] * 2]


async def test_a_room_has_the_options_that_it_was_opened_with(campaign):
    body = """
        const hard = { options: { difficulty: "hard" } };
        const ann = await new Lobby(url).create({ public: true, options: { lives: 5 } });
        const bo = await new Lobby(url, hard).quickJoin();
        const refusal = (error) => error.code;
        const answers = [
            ann.room.options,
            bo.room.options.difficulty,
            await new Lobby(url).create({ options: { lives: 10 } }).catch(refusal),
            await new Client(`${url}/rooms/named`, hard).connect().then(async (client) => {
                const other = new Client(`${url}/rooms/named`, { options: { storm: true } });
                return other.connect().catch(refusal).finally(() => client.leave());
            }),
        ];
        await Promise.all([ann.leave(), bo.leave()]);
        return answers;
    """

    assert await script(body, url=campaign.url) == [
        {"difficulty": "normal", "lives": 5, "storm": False},
        "hard",
        "bad_options",
        "wrong_options",
    ]


@pytest.mark.parametrize("format", ["msgpack", "json"])
async def test_each_player_gets_their_own_seat_back_from_a_save(campaign, format):
    body = """
        const room = `${url}/rooms/${format}`;
        const ann = await new Client(room, { scenario: "keep", format }).connect();
        const bot = await new Client(room, { bot: true, format }).connect();
        const heard = bot.next("saved");
        await ann.request("heal");
        const bots = [0, 1].map((seat) => ann.room.isBot(seat));
        ann.request("save").catch(() => {});
        const ending = await ann.closed;

        const lobby = new Lobby(url, { format });
        const second = await lobby.resume(await heard);
        await second.next("paused");
        const alone = [second.seat, second.gathering.waiting, second.ready];
        const [first] = await Promise.all([
            lobby.resume(ending.save),
            second.next("frame", () => second.me.state === "alive" && second.ready),
        ]);
        const together = [first.seat, first.me.props.get("medkits"), second.gathering];
        await Promise.all([first.leave(), second.leave()]);
        return [bots, ending.name, alone, together];
    """

    assert await script(body, url=campaign.url, format=format) == [
        [False, True],
        "Suspended",
        [1, [0], False],
        [0, 1, None],
    ]
