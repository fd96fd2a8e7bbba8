"""A real Prometheus with our settings beside the Compose hosts."""

import asyncio
import json
import signal

import pytest

from tests.deploy.files import DEPLOY, compose
from tests.deploy.stack import FIRST, SECOND
from tests.deploy.test_monitoring import ALERTS, DASHBOARD
from tests.rig.processes import free_port, http_get, until


class Prometheus:
    def __init__(self, stack):
        settings = stack.local((DEPLOY / "monitoring/prometheus.yaml").read_text())
        (path := stack.folder / "prometheus.yaml").write_text(settings.replace("15s", "1s"))
        stack.copy(DEPLOY / "monitoring/alerts.yaml", stack.folder / "alerts.yaml")
        self._address = f"127.0.0.1:{free_port()}"
        options = [f"--config.file={path}", f"--web.listen-address={self._address}"]
        options.append(f"--storage.tsdb.path={stack.folder}/samples")
        stack.launch("prometheus", ["prometheus", *options])

    async def get(self, path, **params):
        status, text = await http_get(f"http://{self._address}/api/v1/{path}", params=params)
        return json.loads(text)["data"] if status == 200 else {}

    async def query(self, expression):
        filled = expression.replace("$__rate_interval", "1m").replace("$host", ".*")
        return (await self.get("query", query=filled)).get("result")

    async def firing(self):
        found = await self.query('ALERTS{alertstate="firing"}')
        return {each["metric"]["alertname"] for each in found}


@pytest.mark.extra
async def test_every_panel_gets_data_and_a_killed_host_fires_its_alert(stack):
    services = compose(PORT=stack.port)["services"]
    await stack.valkey(services["valkey"]["command"])
    await stack.proxy(services["proxy"]["entrypoint"], "compose")
    a, _ = await asyncio.gather(
        stack.host(FIRST, services["host-a"]["environment"]),
        stack.host(SECOND, services["host-b"]["environment"]),
    )
    prometheus = Prometheus(stack)

    async with stack.player("den", f"{stack.url}/hosts/a"):
        await until(lambda: prometheus.query("count(count_over_time(up[1m]) > 3) == 2"), 60)
        assert await prometheus.query("sum(up) == 2")
        assert not await prometheus.firing()
        await a.stop(signal.SIGKILL)

        assert await until(prometheus.firing, 60) == {"HordehostRoomsRecovered"}

    queries = [target["expr"] for panel in DASHBOARD["panels"] for target in panel["targets"]]
    assert [query for query in queries if not await prometheus.query(query)] == []
    (group,) = (await prometheus.get("rules"))["groups"]
    assert [rule["health"] for rule in group["rules"]] == ["ok"] * len(ALERTS)
