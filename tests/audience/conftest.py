import pytest

from tests.support.sessions import add_instances
from tests.support.terminal import call


@pytest.fixture
def instances(home, vault):
    """Each is connected, and OpenClaw's `family` serves a group chat."""
    add_instances(home)
    call("adapters", "install", "--hook")
    call("adapters", "install", "openclaw:family", "--shared")
    return home
