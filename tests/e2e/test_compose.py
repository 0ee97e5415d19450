"""No container can run here: Compose itself checks the file, and Hackles what it is given."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hackles.app.console import check_exposure
from hackles.app.settings import Settings, load_settings
from hackles.cli import hackles

ROOT = Path(__file__).parents[2]


@pytest.fixture
def config(tmp_path):
    for program in (["docker-compose"], ["docker", "compose"]):
        asking = [*program, "version"]
        if shutil.which(program[0]) and not subprocess.run(asking, capture_output=True).returncode:
            break
    else:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Docker Compose is not installed.")
    shutil.copy(ROOT / "docker-compose.yml", tmp_path)
    (tmp_path / "infra").symlink_to(ROOT / "infra")
    command = [*program, "--profile", "*", "config", "--format", "json"]
    return lambda: subprocess.run(command, capture_output=True, text=True)


def new_env(path):
    subprocess.run([sys.executable, ROOT / "infra/make_env.py", path], check=True)
    return path.read_text()


def test_there_is_no_default_password(config, tmp_path):
    (tmp_path / ".env").touch()
    assert "run make up" in config().stderr
    assert new_env(tmp_path / "one") != new_env(tmp_path / "other")
    assert (tmp_path / "one").stat().st_mode & 0o077 == 0


def test_each_service_is_safe_and_each_role_is_given_what_hackles_accepts(config, tmp_path):
    (tmp_path / ".env").write_text(new_env(tmp_path / "new").replace("DITS=", "DITS=news france"))
    services, commands = json.loads(config().stdout)["services"], set()
    for name, service in services.items():
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", []))
        assert name == "demo" or (service["healthcheck"]["test"] and service["restart"] != "no")
        for volume in service.get("volumes", []):
            assert volume["type"] == "volume" or Path(volume["source"]).exists()
        if "build" not in service:
            assert service["image"].partition(":")[2].count(".") >= 2
            continue
        command, *arguments = service["command"]
        commands.add(command)
        hackles.commands[command].make_context(command, arguments)
        with pytest.MonkeyPatch.context() as patch:
            for variable, value in service["environment"].items():
                setting = variable.partition("HACKLES_")[2].lower()
                assert not setting or setting in Settings.__struct_fields__
                patch.setenv(variable, value)
            settings = load_settings()
        check_exposure(settings)
        assert list(settings.policies().own) == ["news", "france"]
        assert command == "serve" or settings.kafka == "kafka:9092"
        assert bool(settings.clickhouse) == (command in ("worker", "keeper", "serve"))
        port = settings.console_port if command == "serve" else settings.metrics_port
        assert name == "demo" or str(port) in service["healthcheck"]["test"][-1]
    assert commands == {"listen", "worker", "keeper", "serve", "demo"}
