"""Reading what is in deploy/ as the tools that run it would."""

import re
import shlex
from pathlib import Path

from ruamel.yaml import YAML

DEPLOY = Path(__file__).parents[2] / "deploy"


def documents(path):
    return list(YAML(typ="safe", pure=True).load_all(DEPLOY / path))


def compose(**variables):
    text = (DEPLOY / "compose/compose.yaml").read_text()
    filled = re.sub(r"\$\{(\w+):-(.*?)\}", lambda m: str(variables.get(m[1], m[2])), text)
    return YAML(typ="safe", pure=True).load(filled)


def manifest(kind, name):
    paths = sorted(DEPLOY.glob("kubernetes/*/*.yaml"))
    everything = (each for path in paths for each in documents(path))
    return next(m for m in everything if (m["kind"], m["metadata"]["name"]) == (kind, name))


def host_pod(kind):
    template = manifest(kind, "hordehost")["spec"]["template"]
    return template["spec"]["template"] if kind == "Fleet" else template


def pod_environment(kind, name, address):
    (container,) = host_pod(kind)["spec"]["containers"]
    (source,) = container["envFrom"]
    env = dict(manifest("ConfigMap", source["configMapRef"]["name"])["data"])
    fields = {"metadata.name": name, "status.podIP": address}
    for each in container["env"]:
        if "valueFrom" in each:
            env[each["name"]] = fields[each["valueFrom"]["fieldRef"]["fieldPath"]]
        else:
            env[each["name"]] = re.sub(r"\$\((\w+)\)", lambda m: env[m[1]], each["value"])
    return env


def unit(key, **specifiers):
    """The words of each of the systemd unit's lines with this key."""
    text = (DEPLOY / "systemd/hordehost@.service").read_text()
    values = re.findall(rf"^{key}=(.*)", text, re.MULTILINE)
    return [shlex.split(re.sub(r"%(\w)", lambda m: str(specifiers[m[1]]), v)) for v in values]
