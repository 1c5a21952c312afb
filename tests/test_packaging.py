import os
import shutil
import subprocess
import sys
import sysconfig

import pytest

from tests.support.packages import CHECKOUT, pip
from tests.support.terminal import git

pytestmark = [pytest.mark.network, pytest.mark.slow]


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_copy_works_outside_the_checkout(home, way):
    source = home / "source"
    for name in ("akm", "adapters", "schema", "vault-template"):
        shutil.copytree(
            CHECKOUT / name, source / name, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(CHECKOUT / name, source)
    if way == "wheel":
        pip("wheel", "--no-deps", "--wheel-dir", home, source)
        [package] = home.glob("*.whl")
    else:
        for command in (["init"], ["add", "."], ["commit", "-m", "All"]):
            git(source, *command)
        package = f"git+{source.as_uri()}"
    pip("install", "--no-deps", "--target", home / "site", package)
    shutil.rmtree(source)

    def installed(*arguments):  # -S keeps the editable install out; the dependencies are shared
        env = {
            **os.environ,
            "PYTHONPATH": os.pathsep.join([str(home / "site"), sysconfig.get_path("purelib")]),
        }
        argv = [sys.executable, "-S", home / "site/bin/akm", *arguments]
        return subprocess.run(argv, env=env, check=True, capture_output=True, text=True).stdout

    installed("init", "--lang", "ko")
    installed("adapters", "install", "codex")
    assert "20-knowledge" in installed(
        "route", "A mutex is a lock that only one thread can hold at a time.", "--as", "knowledge"
    )
    assert "No errors" in installed("validate")
    assert "Wrote" in installed("xray", "codex")
    assert (home / "site/akm/py.typed").exists()
