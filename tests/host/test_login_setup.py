"""What install arranges for each login: the watcher's service and the shell block."""

import configparser
import plistlib
import subprocess

import pytest

from engine.errors import EngineError
from engine.maintenance.resident import Resident
from engine.setup.autostart import launchd, systemd


@pytest.fixture(params=[launchd, systemd])
def service(request, machine, monkeypatch):
    for module in ("engine.maintenance.resident", "engine.setup.openclaw.install"):
        monkeypatch.setattr(f"{module}.IS_CHECKOUT", False)
    for module in (
        "engine.setup.openclaw.install",
        "engine.commands.maintenance",
    ):
        monkeypatch.setattr(f"{module}.watcher_service", request.param)
    return request.param(machine.home, machine.env)


def is_launchd(service):
    return service.path.suffix == ".plist"


def manager_calls(machine):
    return " / ".join(call for call in machine.calls() if not call.startswith("openclaw"))


def test_autostart_is_off_until_asked_for_then_remembered_then_removed(machine, service):
    machine.run("install")
    assert not service.path.exists()
    machine.run("install", autostart=True)
    assert str(machine.home) in service.path.read_text()
    assert ("bootstrap" if is_launchd(service) else "enable moon-watch") in manager_calls(machine)
    assert machine.run("repair").changes == []
    machine.run("uninstall")
    assert not service.path.exists()
    assert ("bootout" if is_launchd(service) else "disable --now") in manager_calls(machine)


def test_a_service_that_will_not_start_rolls_the_install_back(machine, service):
    machine.env["STANDIN_FAILS"] = "launchctl" if is_launchd(service) else "systemctl"
    before = machine.files()
    with pytest.raises(EngineError, match="could not start the watcher"):
        machine.run("install", autostart=True)
    assert machine.files() == before


def test_an_earlier_moons_service_is_taken_over(machine, service):
    machine.write(service.path, "/cargo/bin/moon watch")
    machine.run("install")
    assert service.is_ours
    assert service.path.with_name(f"{service.path.name}.disabled").read_text() == "/cargo/bin/moon watch"


def test_service_files_keep_an_awkward_path_as_text(tmp_path):
    home = tmp_path / 'my "100%" & home'
    job = plistlib.loads(launchd(home, {}).definition)
    assert (job["Label"], job["EnvironmentVariables"]) == ("com.moon.watch", {"MOON_HOME": str(home)})
    assert (
        f'Environment="MOON_HOME={tmp_path}/my \\"100%%\\" & home"\n' in systemd(home, {}).definition.decode()
    )


def test_the_default_home_needs_no_shell_block(machine):
    machine.run("install")
    assert not (machine.user / ".zprofile").exists()


def test_the_shell_block_is_added_once_and_removed_without_a_trace(machine):
    machine.home = machine.root / "it's $HOME"
    dotfile = machine.write(machine.user / "dotfiles/zprofile", "export EDITOR=vi\n")
    profile = machine.user / ".zprofile"
    profile.symlink_to(dotfile)
    machine.run("install")
    machine.run("install", shell_block=True)
    login = subprocess.run(["sh", "-c", '. "$0"; echo "$MOON_HOME"', profile], capture_output=True, text=True)
    assert login.stdout == f"{machine.home}\n"
    assert dotfile.read_text().count("MOON_HOME") == 1
    machine.run("uninstall")
    assert (profile.is_symlink(), dotfile.read_text()) == (True, "export EDITOR=vi\n")


def test_launchd_is_asked_again_while_the_old_job_is_still_ending(machine, monkeypatch):
    monkeypatch.setattr("engine.setup.autostart.BOOTSTRAP_PAUSES", (0, 0, 0))
    machine.env["STANDIN_BUSY"] = "2"
    launchd(machine.home, machine.env).start()
    assert [call.split()[1] for call in machine.calls()] == ["bootout", *["bootstrap"] * 3]


def test_a_service_looks_for_the_host_and_the_model_where_the_command_line_does(tmp_path):
    places = {"HF_HUB_CACHE": "/models", "OPENCLAW_HOME": "/claw", "MOON_CONFIG_PATH": "/moon.toml"}
    env = places | {"OPENAI_API_KEY": "made-up"}
    job = plistlib.loads(launchd(tmp_path, env).definition)
    assert job["EnvironmentVariables"] == {"MOON_HOME": str(tmp_path)} | places
    assert job["StandardErrorPath"].endswith("com.moon.watch.log")
    unit = configparser.ConfigParser(interpolation=None)
    unit.read_string(systemd(tmp_path, env).definition.decode())
    assert unit.sections() == ["Unit", "Service", "Install"]
    assert "HF_HUB_CACHE=/models" in unit["Service"]["Environment"]


def test_restart_leaves_the_daemon_with_its_service_manager(machine, service, monkeypatch):
    machine.run("install", autostart=True)
    machine.calls()
    monkeypatch.setattr("engine.commands.maintenance.resident", lambda _: Resident("daemon", 4242, "", 0))
    assert machine.run("restart").started == 4242
    assert ("bootstrap" if is_launchd(service) else "restart moon-watch") in manager_calls(machine)
