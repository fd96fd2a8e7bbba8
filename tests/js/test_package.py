import json
import random
import re

import msgpack
import pytest

from hordehost_tools.docs import javascript, schema
from tests.js.node import PACKAGE, ROOT, run, script


@pytest.mark.parametrize("page", [schema, javascript])
def test_generated_files_are_up_to_date(page):
    assert (ROOT / page.PAGE).read_text(encoding="utf-8") == page.render(), "run `make docs`"


def test_the_client_converts_every_unit_that_the_protocol_uses():
    described = schema.describe()
    plain = {"integer", "number", "text", "flag", "bytes", "any", "list", "map", "record"}
    source = (PACKAGE / "hordehost_web/client/shapes.js").read_text(encoding="utf-8")

    for table, families in [("FROM", ("from_host", "events")), ("TO", ("from_client",))]:
        shapes = [shape for family in families for shape in described[family]]
        units = {field["type"] for shape in shapes for field in shape["fields"]} - plain
        body = re.search(rf"const {table}_WIRE = {{(.*?)^}};", source, re.S | re.M)[1]
        assert units <= set(re.findall(r"^  (\w+):", body, re.M))


def test_the_pure_parts_and_the_vectors_pass_in_node():
    assert "# fail 0" in run(
        "node", "--test", "--test-reporter=tap", *PACKAGE.glob("test/*.test.js")
    )


def values(chance, depth=3):
    sizes = [0, 1, 15, 16, 31, 32, 255, 256]
    edge = chance.choice([-1, 1]) * 2 ** chance.choice([0, 5, 7, 8, 15, 16, 31, 32, 52])
    flat = [None, True, False, edge + chance.randint(-1, 1), chance.random() * 1e6]
    flat += [chance.choice("aé\ufeff🙂") * chance.choice(sizes)]
    if depth == 0 or chance.random() < 0.7:
        return chance.choice(flat)
    items = [values(chance, depth - 1) for _ in range(chance.choice(sizes[:4]))]
    return chance.choice([items, {f"key {at}": item for at, item in enumerate(items)}])


async def test_msgpack_is_read_and_written_as_pythons_library_does():
    chance = random.Random(1)
    samples = [values(chance) for _ in range(500)]
    samples += ["x" * 65_536, [0] * 65_536, {f"k{at}": 0 for at in range(65_536)}, {"__proto__": 1}]
    packed = [msgpack.packb(sample).hex() for sample in samples]

    read, written = await script(
        """
        const { pack, unpack } = await import("./hordehost_web/client/msgpack.js");
        const read = packed.map((hex) => unpack(Buffer.from(hex, "hex")));
        return [read, read.map((value) => Buffer.from(pack(value)).toString("hex"))];
        """,
        packed=packed,
    )

    assert (read, written) == (samples, packed)


GAME = """
import { Client, type Events } from "hordehost";

const client = new Client("ws://127.0.0.1:7420/rooms/demo");
const spawns: Events["spawned"][] = [];
client.on("spawned", (event) => spawns.push(event));
const wave: number | undefined = client.room.latest("spawner_changed", "Arena")?.wave;
// @ts-expect-error
client.on("spawned", (event) => event.kind.toFixed());
// @ts-expect-error
client.on("spawn", () => {});
// @ts-expect-error
client.input({ moveX: 1 });
"""


def test_the_tarball_installs_with_types_for_each_event(game):
    (game / "game.mts").write_text(GAME)
    tsc = PACKAGE / "node_modules/.bin/tsc"

    for modules in ("nodenext", "preserve"):
        assert run(tsc, "--strict", "--noEmit", "--module", modules, "game.mts", cwd=game) == ""


def test_the_package_has_the_version_of_the_server_and_names_no_registry():
    version = json.loads((PACKAGE / "package.json").read_text())["version"]

    assert f'\nversion = "{version}"\n' in (ROOT / "pyproject.toml").read_text()
    assert '"resolved"' not in (PACKAGE / "package-lock.json").read_text()
