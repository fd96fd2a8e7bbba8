import json
import re

from prometheus_client.parser import text_string_to_metric_families

from hordehost_client import Client
from tests.deploy.files import DEPLOY, compose, documents
from tests.rig.processes import free_port, http_get

ALERTS = documents("monitoring/alerts.yaml")[0]["groups"][0]["rules"]
DASHBOARD = json.loads((DEPLOY / "monitoring/dashboard.json").read_text())
QUERIES = [each["expr"] for each in ALERTS + [t for p in DASHBOARD["panels"] for t in p["targets"]]]
_SELECTOR = re.compile(r"\b(\w+_\w+)(?:\{(.*?)\})?(?![\w(])")
_ADDED_BY_PROMETHEUS = ("job", "instance")


async def test_every_query_names_only_what_a_real_host_exports(site, monkeypatch):
    monkeypatch.setenv("HORDEHOST_METRICS_TOKEN", token := "m" * 16)
    host = await site.host("--admin-port", port := free_port())
    headers = {"Authorization": f"Bearer {token}"}

    async with Client(host.url, "den"):
        _, text = await http_get(f"http://127.0.0.1:{port}/metrics", 20, headers=headers)

    samples = [each for family in text_string_to_metric_families(text) for each in family.samples]
    for query in QUERIES:
        selectors = _SELECTOR.findall(query.replace("$__rate_interval", "1m"))
        assert selectors or query.startswith("up{")
        for name, matchers in selectors:
            labels = [each.labels for each in samples if each.name == name]
            assert labels, f"no host exports {name}"
            for label, values in re.findall(r'(\w+)=~?"(.*?)"', matchers):
                exported = {each.get(label) for each in labels}
                assert label in _ADDED_BY_PROMETHEUS or {*values.split("|")} <= exported, query
            for grouping in re.findall(r"by \((.*?)\)", query):
                assert {*grouping.split(", ")} <= labels[0].keys(), query


def test_the_operations_page_has_each_alert_and_no_other(repository):
    page = (repository / "docs/operations.md").read_text()

    assert re.findall(r"^### (Hordehost\w+)", page, re.M) == [each["alert"] for each in ALERTS]


def test_each_alert_has_a_case_that_fires_it():
    (cases,) = documents("monitoring/alerts.test.yaml")
    checks = [check for case in cases["tests"] for check in case.get("alert_rule_test", [])]

    assert {c["alertname"] for c in checks if c.get("exp_alerts")} == {a["alert"] for a in ALERTS}


def test_prometheus_scrapes_the_hosts_of_the_compose_file():
    (job,) = documents("monitoring/prometheus.yaml")[0]["scrape_configs"]
    hosts = [
        each["environment"] for each in compose()["services"].values() if "environment" in each
    ]

    admins = ["{HORDEHOST_ADMIN_HOST}:{HORDEHOST_ADMIN_PORT}".format_map(env) for env in hosts]
    assert job["static_configs"] == [{"targets": admins}]
