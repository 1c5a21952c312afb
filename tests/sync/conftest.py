import pytest

from tests.support.files import PROCEDURE
from tests.support.machines import Machine
from tests.support.terminal import call, error_of, git


@pytest.fixture
def remote(home):
    git(home, "init", "--bare", "--initial-branch=main", "remote.git")
    return home / "remote.git"


@pytest.fixture
def machines(home, vault, remote):
    first, second = Machine(vault), Machine(home / "elsewhere")
    first("route", "--as", "workflow", PROCEDURE)
    first("route", "--as", "memory", "An old rule.")
    first("sync", "--remote", remote)
    git(home, "clone", remote, second.root)
    call("init", second.root)
    assert error_of("--vault", second.root, "sync")["code"] == "no-remote"
    second("sync", "--remote", remote)
    return first, second
