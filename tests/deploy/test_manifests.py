"""What no schema can tell: that the files agree with each other and with the server."""

import json
import re
import subprocess
import sys

import jsonschema
import pytest

from hordehost_server.config import loading
from hordehost_server.process.agones import agent, policy, sidecar
from hordehost_server.process.host import PARKING_S
from tests.deploy.agones import CONTRACT, strict
from tests.deploy.files import DEPLOY, compose, documents, host_pod, manifest, pod_environment, unit

KINDS = ["Deployment", "Fleet"]
DRAIN = loading.variable("drain_timeout")


def test_every_variable_is_one_that_the_server_reads(repository):
    paths = [repository / "Dockerfile", *DEPLOY.rglob("*.yaml"), *DEPLOY.rglob("*.service")]

    used = {name for path in paths for name in re.findall(r"HORDEHOST_\w+", path.read_text())}

    assert used - {*map(loading.variable, loading.NAMES)} == {"HORDEHOST_CACHE_DIR"}


def test_the_image_is_built_from_every_package(repository):
    copied = re.findall(r"^COPY (\w+) \1$", (repository / "Dockerfile").read_text(), re.M)
    packages = re.findall(
        r'"(\w+)/[\w/]*hordehost_\w+",', (repository / "pyproject.toml").read_text()
    )

    assert {*copied} == {*packages, "examples"}


def test_a_host_is_not_killed_before_it_has_handed_off_or_parked_its_rooms():
    service, (settings,) = compose()["services"]["host-a"], documents("systemd/hordehost.yaml")
    spare_s = [
        int(service["stop_grace_period"][:-1]) - int(service["environment"][DRAIN]),
        int(unit("TimeoutStopSec")[0][0]) - settings["drain_timeout"],
    ]
    for kind in KINDS:
        pod, drain_s = host_pod(kind)["spec"], int(pod_environment(kind, "a", "10.0.0.1")[DRAIN])
        delay_s = pod["containers"][0]["lifecycle"]["preStop"]["sleep"]["seconds"]
        spare_s.append(pod["terminationGracePeriodSeconds"] - delay_s - drain_s)

    assert min(spare_s) > PARKING_S + agent.SHUTDOWN_S


@pytest.mark.parametrize("kind", KINDS)
def test_a_pod_is_selected_by_its_service_and_has_the_files_that_it_is_told_to_read(kind):
    pod, env = host_pod(kind), pod_environment(kind, "a", "10.0.0.1")
    (mount,), (volume,) = pod["spec"]["containers"][0]["volumeMounts"], pod["spec"]["volumes"]

    assert manifest("Service", "hosts")["spec"]["selector"] == pod["metadata"]["labels"]
    mounted = {f"{mount['mountPath']}/{item['path']}" for item in volume["secret"]["items"]}
    assert mounted == {path for name, path in env.items() if name.endswith("_FILE")}


def test_each_of_composes_hosts_publishes_the_udp_port_that_it_offers():
    hosts = [each for name, each in compose()["services"].items() if name.startswith("host")]
    offered = {each["environment"]["HORDEHOST_LANE_PORT"]: each["ports"] for each in hosts}

    assert len(offered) == len(hosts)
    assert all(published == [f"{port}:7420/udp"] for port, published in offered.items())


def test_the_kubernetes_proxy_has_every_file_that_it_includes():
    (_, config_volume) = manifest("Deployment", "proxy")["spec"]["template"]["spec"]["volumes"]
    sources = [each for source in config_volume["projected"]["sources"] for each in source.values()]
    text = (DEPLOY / "nginx.conf").read_text() + (DEPLOY / "kubernetes/hosts.conf").read_text()

    needed = re.findall(r"^ *(?:include|ssl_certificate\w*) (\S+);", text, re.M)

    assert {item["path"] for each in sources for item in each["items"]} == {"nginx.conf", *needed}


def test_the_image_installs_only_pinned_packages(repository):
    installs = re.findall(r"pip install .*", (repository / "Dockerfile").read_text())
    backend = (DEPLOY / "image/build-requirements.txt").read_text().splitlines()[1:]

    assert len(installs) == 3 and all("==" in line for line in backend)
    for line in installs:
        assert re.search(r"--constraint|--no-deps .*(build-requirements.txt|\.whl)", line)


def test_the_fleet_and_its_allocations_use_the_servers_names():
    fleet = manifest("Fleet", "hordehost")["spec"]
    server, (allocation,) = fleet["template"]["spec"], documents("kubernetes/allocation.yaml")
    max_rooms = int(pod_environment("Fleet", "a", "10.0.0.1")["HORDEHOST_MAX_ROOMS"])

    assert fleet["allocationOverflow"]["labels"] == {policy.RETIRE_LABEL: "true"}
    assert server["counters"] == {sidecar.COUNTER: {"count": 0, "capacity": max_rooms}}
    assert server["ports"][0]["name"] == agent.PORT_NAME
    for selector in allocation["spec"]["selectors"]:
        assert selector["matchLabels"][sidecar.SDK_PREFIX + policy.OPEN_LABEL] == "true"


@pytest.mark.skipif(not CONTRACT.is_dir(), reason="Agones's schemas are not here")
@pytest.mark.parametrize("kind", ["Fleet", "FleetAutoscaler"])
def test_agones_resources_fit_their_schemas(kind):
    schema = strict(json.loads((CONTRACT / f"{kind.lower()}.schema.json").read_text()))

    jsonschema.Draft4Validator(schema).validate({"spec": manifest(kind, "hordehost")["spec"]})


def test_the_images_kernels_are_keyed_by_no_machines_cpu(repository):
    text = (repository / "Dockerfile").read_text()
    text = text.replace("${CPU}", re.search(r"ARG CPU=(.*)", text)[1])
    env = dict(re.findall(r'(NUMBA_\w+)="?([\w-]*)', text))
    program = "from numba.core.codegen import JITCPUCodegen as C; print(C('').magic_tuple()[1:])"

    key = subprocess.check_output([sys.executable, "-c", program], env=env, text=True)

    assert key.strip() == "('generic', '')"
