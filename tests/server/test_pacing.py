import asyncio

from hordehost_server.cluster.pacing import Pacer


async def test_tasks_that_wait_together_go_on_in_order_and_in_different_turns_of_the_loop():
    pacer, turn, passed = Pacer(), 0, {}

    async def work(number):
        await pacer.wait()
        passed[number] = turn

    everyone = asyncio.gather(*map(work, range(10)))
    while not everyone.done():
        turn += 1
        await asyncio.sleep(0)

    assert list(passed) == list(range(10))
    assert len(set(passed.values())) == 10
