"""A file or a stream of any size is refused before it fills the memory."""

import json
import sys

import pytest

from tests.support.terminal import spawn

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs sparse files and rlimits")
GIGABYTE = 1 << 30


def limit_memory():
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (2 * GIGABYTE, 2 * GIGABYTE))


@pytest.mark.parametrize(
    "arguments",
    [
        "route --batch huge.json",
        "route --batch -",
        "route --file huge.json",
        "route -",
        "recall -",
        "learn open - --cause memory",
        "check evidence huge.json",
    ],
)
def test_four_gigabytes_are_refused_with_the_limit(home, vault, arguments):
    with (home / "huge.json").open("w+b") as huge:
        huge.truncate(4 * GIGABYTE)
        child = spawn("--json", *arguments.split(), stdin=huge, cwd=home, preexec_fn=limit_memory)
        out, err = child.communicate()

    assert (child.returncode, err) == (1, "")
    assert " MB" in json.dumps(json.loads(out))
