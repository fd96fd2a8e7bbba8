"""Settings by flag, environment and file, and what is said of bad ones."""

import itertools
import os
import socket
from pathlib import Path

import pytest
from typer.testing import CliRunner

from hordehost_protocol.errors import UserError
from hordehost_server.config import loading
from hordehost_server.config.loading import load_settings
from hordehost_server.store import open_store
from hordehost_server.transport.tickets import Tickets
from hordehost_server.transport.tls import Certificate
from hordehost_tools.cli import app
from hordehost_tools.docs import settings as settings_page
from tests.rig.keys import SECRET, certificate, secret_file
from tests.rig.processes import hordehost, python


@pytest.fixture(autouse=True)
def _bare_environment(monkeypatch):
    for name in set(map(loading.variable, loading.NAMES)) & set(os.environ):
        monkeypatch.delenv(name)


@pytest.fixture
def written(tmp_path):
    def write(text, encoding="utf-8"):
        (path := tmp_path / "host.yaml").write_bytes(text.encode(encoding))
        return path

    return write


def test_a_flag_beats_the_environment_which_beats_the_file(written, monkeypatch):
    path = written("port: 1\r\nmax-rooms: 1\r\nworkers: 3\r\nopen: yes\r\nname:\r\n", "utf-8-sig")
    monkeypatch.setenv("HORDEHOST_CONFIG", str(path))
    monkeypatch.setenv("HORDEHOST_PORT", "2")
    monkeypatch.setenv("HORDEHOST_MAX_ROOMS", "2")
    monkeypatch.setenv("HORDEHOST_WORKERS", "")
    monkeypatch.setenv("HORDEHOST_ALLOW_ORIGIN", "https://a.example, https://b.example/")

    settings = load_settings({"port": "0", "max_rooms": None})

    assert (settings.port, settings.max_rooms, settings.workers, settings.open) == (0, 2, 3, True)
    assert settings.allow_origin == ["https://a.example", "https://b.example"]


def test_a_files_paths_start_from_its_folder(written, tmp_path):
    secret_file(tmp_path)
    text = "scenarios: [arena, my.yaml]\nstore: sqlite:///r.db\nticket_secret_file: ticket-secret"

    settings = load_settings({}, written(text))

    assert settings.scenarios == ["arena", str(tmp_path / "my.yaml")]
    assert settings.store.get_secret_value() == f"sqlite:///{tmp_path / 'r.db'}"
    assert settings.ticket_secret.get_secret_value() == SECRET


def test_the_log_level_may_be_in_capitals():
    assert load_settings({"log_level": "WARNING"}).log_level == "warning"


def test_the_address_that_kubernetes_gives_a_service_is_not_a_port(monkeypatch):
    monkeypatch.setenv("HORDEHOST_PORT", "tcp://10.0.0.1:80")

    assert load_settings({}).port == 7420


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("prot: 1", "did you mean 'port'"),
        ("port: 70000", "host.yaml: port: should be less"),
        ("scenarios:\n\t- hush", "host.yaml:2: a tab is used"),
        ("port: hush", "port: should be a whole number$"),
        ("viewer: hush", "viewer: should be true or false$"),
        ("port: 1\nlease:\xa00.5", "host.yaml:2: has a no-break space"),
        ("record: \u202ffilms", "host.yaml:1: has a narrow no-break space"),
        ("name: hush now", "name: may not contain a space; use letters, digits"),
        ('name: "hush\xa0now"', "name: may not contain a no-break space"),
        (f"name: {'hush' * 17}", "name: may have at most 64 characters, not 68"),
        ("log_level: WARN", "did you mean 'warning'"),
        (f"name: &a {'hush' * 30_000}\nscenarios: [{'*a, ' * 9000}]", "aliases expand to more"),
        ("port: 1\nport: 2", "host.yaml:2: a key is set twice"),
        ("- port", "one setting on each line"),
        ("drain_timeout: inf", "finite"),
        ("admin_token: hush", "at least 16 characters"),
        ("admin_token: 'hush", "not valid YAML"),
        ("admin_token: hush\nadmin_token_file: x", "both set"),
        ("admin_token_file: absent", "admin_token_file: cannot read .*absent"),
        ("public_url: wss://me:hush@a.example", "no query or password"),
        ("public_url: https://a.example", "should be ws://HOST"),
        ("allow_origin: game.example", "such as https://game.example"),
        ("trusted_proxy: [proxy]", "IPv4 or IPv6 network"),
        ("trusted_proxy: 0.0.0.0/0", "exempt everyone"),
        ("public_url: wss://:hush@a.example", "no query or password"),
        ("public_url: ws://a.example\ntls_cert: c.pem", "must start with wss://"),
        (f"proxy_secret: {'hush' * 8}", "needs a --public-url"),
        ("workers: 2\nadmin_port: 7422", "ports 7420 to 7422, .* 7422 to 7423"),
        ("workers: 2\nadmin_port: 7419", "another --admin-port"),
        ("admin_token: ${HORDEHOST_ADMIN_TOKEN}", "placeholder"),
        ("admin_token: $(openssl rand -hex 32)", "placeholder"),
        ("ticket_secret: <a secret of at least 32 characters>", "placeholder"),
        (f"ticket_secret: {__file__}", "ends in _file"),
        (f'ticket_secret: "{"hush" * 8}\\n{"hush" * 8}"', "one secret on one line"),
        (f"ticket_secret_file: {'hush' * 8}", "not the secret itself"),
        ("store_file: redis://:hush@db", "not the secret itself"),
    ],
    ids=itertools.count(),
)
def test_a_bad_setting_is_named_and_no_secret_is_repeated(written, text, fault):
    with pytest.raises(UserError, match=fault) as error:
        load_settings({}, written(text))

    assert "hush" not in str(error.value) and "\n" not in str(error.value)


@pytest.mark.parametrize(
    "url",
    ["redis://:1/hush@db", "redis://u:1#hush@db", "redis://:hush@db/x", "redis://:hush@db?a=1"],
)
def test_a_bad_store_url_is_refused_without_showing_its_password(url):
    with pytest.raises(UserError, match="the store's URL") as error:
        open_store(url)

    assert "hush" not in str(error.value)


def test_a_key_given_in_place_of_its_path_is_not_repeated(tmp_path):
    chain, key = certificate(tmp_path)

    with pytest.raises(UserError, match="not the secret itself") as error:
        Certificate(chain, Path(key.read_text()))

    assert key.read_text().splitlines()[1] not in str(error.value)


def test_help_does_not_show_the_password_of_a_files_store(written):
    path = written("store: redis://:hush@db")

    shown = CliRunner().invoke(app, ["rooms", "--config", str(path), "list", "--help"]).output

    assert "--store" in shown and "hush" not in shown


@pytest.mark.parametrize(
    ("typo", "meant"),
    [("SCENARIO", "SCENARIOS"), ("TRUSTED_PROXIES", "TRUSTED_PROXY"), ("MAXROOMS", "MAX_ROOMS")],
)
def test_a_misspelt_variable_is_not_ignored(monkeypatch, typo, meant):
    monkeypatch.setenv(f"HORDEHOST_{typo}", "1")

    with pytest.raises(UserError, match=f"did you mean HORDEHOST_{meant}\\?"):
        load_settings({})


def test_variables_that_are_for_other_programs_are_left_alone(monkeypatch):
    for name in ("CACHE_DIR", "URL", "TICKET", "SERVICE_HOST", "SERVICE_PORT", "PORT_7420_TCP"):
        monkeypatch.setenv(f"HORDEHOST_{name}", "1")

    assert load_settings({}).port == 7420


@pytest.mark.parametrize("name", ["host", "admin_host"])
def test_an_empty_address_does_not_mean_every_address(name):
    with pytest.raises(UserError, match=loading.flag(name)):
        load_settings({name: ""})


def test_a_host_on_loopback_behind_a_proxy_needs_a_key():
    with pytest.raises(UserError, match="other machines could join"):
        Tickets(load_settings({"trusted_proxy": ["127.0.0.1"]}))


def test_every_setting_has_a_flag_and_a_credential_only_one_for_its_file():
    words = CliRunner().invoke(app, ["serve", "--help"]).output.split()

    missing = {name for name in loading.NAMES if loading.flag(name) not in words}
    assert missing == {"scenarios", *loading.SECRETS} - {"store", "webhook_url"}


def test_the_reference_page_is_up_to_date(repository):
    assert (repository / settings_page.PAGE).read_text(encoding="utf-8") == settings_page.render()


def test_a_renewed_certificate_is_used_once_its_key_is_there_too(tmp_path):
    chain, key = certificate(tmp_path)
    held, old_key = Certificate(chain, key), key.read_bytes()
    first = held.context
    new_key = certificate(tmp_path)[1].read_bytes()
    key.write_bytes(old_key)

    held.refresh()
    assert held.context is first
    with pytest.raises(UserError, match="is not the key of"):
        Certificate(chain, key)
    key.write_bytes(new_key)
    held.refresh()
    assert held.context is not first


@pytest.mark.parametrize(
    ("args", "fault"),
    [
        (["--port", "0", "--admin-port", "{taken}"], ":{taken}: address already in use"),
        (["--tls-cert", "absent.pem"], "--tls-cert: cannot read absent.pem"),
    ],
)
async def test_a_taken_admin_port_or_an_unreadable_file_is_one_line(args, fault):
    with socket.create_server(("127.0.0.1", 0)) as other:
        taken = other.getsockname()[1]
        result = await hordehost("serve", *(arg.format(taken=taken) for arg in args))

    assert result.returncode == 1 and result.stderr.count("\n") == 1
    assert fault.format(taken=taken) in result.stderr


async def test_a_host_without_a_key_loads_no_library_for_tickets_or_metrics():
    loaded = await python("import sys, hordehost_server.process.workers; print(*sys.modules)")

    assert not {"jwt", "cryptography.x509", "prometheus_client"} & set(loaded.split())
