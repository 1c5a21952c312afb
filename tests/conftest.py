import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.files import write
from tests.support.terminal import call

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def bare_path(tmp_path_factory):
    """A PATH with git and the basic tools, and without any runtime or scheduler."""
    folder = tmp_path_factory.mktemp("bin")
    for name in ("git", "sh", "bash", "cat", "sleep", "env"):
        (folder / name).symlink_to(shutil.which(name))
    return str(folder)


@pytest.fixture
def home_name():
    return "home"


@pytest.fixture(autouse=True)
def home(tmp_path, home_name, monkeypatch, bare_path, request):
    """Every test has a scratch home, and nothing else of the environment."""
    folder = Path(os.path.realpath(tmp_path / home_name))
    folder.mkdir()
    whole_machine = {"runtimes", "system", "network", "windows"} & {
        m.name for m in request.node.iter_markers()
    }
    path = os.environ["PATH"] if whole_machine else bare_path
    for name in set(os.environ) - {"PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    clean = {"HOME": str(folder), "PATH": path, "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"}
    for name, value in clean.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def vault(home):
    call("init", "--user", "me")
    return home / "akm"


@pytest.fixture
def entry_files(home):
    """The five runtimes, each with an entry file that its user wrote."""
    paths = {
        "claude-code": ".claude/CLAUDE.md",
        "codex": ".codex/AGENTS.md",
        "hermes": ".hermes/SOUL.md",
        "aside": ".aside/u/0/AGENTS.md",
        "openclaw": ".openclaw/workspace/AGENTS.md",
    }
    return {
        name: write(home / path, f"# Mine\n\nWritten by hand for {name}.\n")
        for name, path in paths.items()
    }
