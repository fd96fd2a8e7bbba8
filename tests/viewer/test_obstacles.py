"""The obstacles of a generated map, in a real browser."""

RULES = """
from dataclasses import dataclass
from hordehost_director.rules import Rules

@dataclass
class State:
    pass

rules = Rules("park", State)

@rules.map_generator
def park(layout):
    layout.outline(layout.rectangle((0, 0, 0), 40, 40))
    layout.start((0, 0, 0))
    layout.obstacle(layout.rectangle((-6, 0, 0), 6, 6), look="pine")
    layout.obstacle(layout.rectangle((6, 0, 0), 6, 6), look="crypt")
"""
GREEN_LEFT_AND_BROWN_RIGHT = """() => {
  const canvas = document.querySelector("canvas");
  const offGrid = canvas.height / 2 + 10;
  const row = canvas.getContext("2d").getImageData(0, offGrid, canvas.width, 1).data;
  const pixels = Array.from({ length: canvas.width }, (_, x) => row.slice(4 * x, 4 * x + 3).join());
  const [green, brown] = [pixels.indexOf("60,93,64"), pixels.indexOf("93,72,60")];
  return 0 <= green && green < brown;
}"""


async def test_each_look_of_obstacle_has_a_colour_of_its_own(tab, site, tmp_path):
    (tmp_path / "park.py").write_text(RULES)
    (tmp_path / "park.yaml").write_text("{ rules: park.py, map: { generator: park } }")
    host = await site.host(tmp_path / "park.yaml", "--lease", 10)
    await tab.page.goto(host.http)
    await tab.page.get_by_label("Room", exact=True).fill("park")
    await tab.play("Ann")
    await tab.passes_another_sync_check()

    assert await tab.page.evaluate(GREEN_LEFT_AND_BROWN_RIGHT)
