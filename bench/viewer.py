"""What a frame of the viewer costs with many enemies, in headless Chromium, which has no GPU."""

import argparse
import asyncio
import json
import tempfile

import psutil
import workload

from tests.rig.processes import Site
from tests.viewer.browser import open_tab

COUNT_FRAMES = """async (seconds) => {
  let frames = 0;
  for (const end = performance.now() + 1000 * seconds; performance.now() < end; frames++) {
    await new Promise(requestAnimationFrame);
  }
  return frames;
}"""


def browser_cpu_s():
    family = psutil.Process().children(recursive=True)
    return sum(sum(each.cpu_times()[:2]) for each in family if "chrom" in each.name())


async def sample(tab, seconds):
    """CPU time for each frame, which other work on the machine hardly changes.

    The script's share includes reading the stream. The browser's is all its processes together.
    """
    session = await tab.page.context.new_cdp_session(tab.page)
    await session.send("Performance.enable", {"timeDomain": "threadTicks"})

    async def spent_s():
        metrics = (await session.send("Performance.getMetrics"))["metrics"]
        script_s = next(each["value"] for each in metrics if each["name"] == "ScriptDuration")
        return script_s, browser_cpu_s()

    await asyncio.sleep(2)
    before = await spent_s()
    frames = await tab.page.evaluate(COUNT_FRAMES, seconds)
    script_ms, browser_ms = (
        round(1000 * (now - then) / frames, 1)
        for now, then in zip(await spent_s(), before, strict=True)
    )
    return {"frames_per_s": frames / seconds, "script_ms": script_ms, "browser_ms": browser_ms}


async def measure(args, site):
    host = await site.host(workload.write_scenario(site.folder, args.enemies))
    async with open_tab(1440, 900) as tab:
        await tab.page.goto(f"{host.http}/viewer/?room=bench")
        await tab.play("Bench")
        await tab.shows("#enemies h2", f"{args.enemies:,}")
        await tab.press("Fit")
        whole_map = await sample(tab, args.seconds)
        for key in "f++++++":
            await tab.page.keyboard.press(key)
        close_up = await sample(tab, args.seconds)
        assert tab.errors == []
    return {"enemies": args.enemies, "whole_map": whole_map, "close_up": close_up}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--enemies", type=int, default=2000)
    parser.add_argument("--seconds", type=int, default=10)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Site(folder) as site:
        print(json.dumps(asyncio.run(measure(options, site))))
