"""From init to uninstall with Windows CPython, under Wine. There is no git there."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.files import note_text, tree, write
from tests.support.packages import CHECKOUT

pytestmark = pytest.mark.windows
INSTALLED = CHECKOUT / ".runtimes/windows"


@pytest.fixture
def wine(tmp_path):
    """Runs a Windows program in a new prefix, in which today's akm is installed."""
    env = os.environ | {"WINEPREFIX": str(tmp_path / "wine"), "WINEDEBUG": "-all"}
    env["WINEPATH"] = f"Z:{INSTALLED}/python/Library/bin;C:\\npm"

    def run(*argv, stdin=""):
        ran = subprocess.run(
            ["wine", *map(str, argv)],
            env=env,
            input=stdin.encode(),
            capture_output=True,
            timeout=60,
        )
        return ran.returncode, (ran.stdout or ran.stderr).decode(errors="replace")

    # Started apart, because Wine's own processes would keep a program's pipes open.
    (tmp_path / "wine").mkdir()
    for argv in (
        ["wineserver", "--persistent"],
        ["wineboot", "--init"],
        ["winecfg", "-v", "win10"],
    ):
        subprocess.run(
            argv, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True
        )
    shutil.copy(
        INSTALLED / "python/Library/bin/bcryptprimitives.dll",
        tmp_path / "wine/drive_c/windows/system32",
    )
    build = [
        sys.executable,
        "-m",
        "build",
        "--wheel",
        "--no-isolation",
        "--outdir",
        tmp_path,
        CHECKOUT,
    ]
    subprocess.run(build, check=True, capture_output=True)
    for argv in (
        [INSTALLED / "python/python.exe", "-m", "venv", r"C:\내 도구"],
        [
            r"C:\내 도구\Scripts\python.exe",
            "-m",
            "pip",
            "install",
            "--no-index",
            "--no-compile",
            "--find-links",
            f"Z:{INSTALLED}/wheels",
            f"Z:{next(tmp_path.glob('*.whl'))}",
        ],
    ):
        status, output = run(*argv)
        assert status == 0, output
    yield run
    subprocess.run(["wineserver", "--kill"], env=env)


def test_from_init_to_uninstall(wine, tmp_path):
    def akm(*arguments, status=0, stdin=""):
        code, output = wine(r"C:\내 도구\Scripts\akm.exe", "--json", *arguments, stdin=stdin)
        assert code == status, output
        return json.loads(output[output.index("{") :])

    drive = tmp_path / "wine/drive_c"
    [home] = (path for path in (drive / "users").iterdir() if path.name != "Public")
    write(home / ".claude/CLAUDE.md", "# 내 규칙\r\n\r\n- 존댓말을 쓴다.\r\n")
    write(home / ".codex/AGENTS.md", "# Mine\r\n")
    write(drive / "npm/claude.cmd", '@echo {"result": "[{\\"id\\": 0, \\"as\\": \\"tool\\"}]"}\r\n')
    before = tree(home / ".claude"), tree(home / ".codex")
    vault = drive / "내 볼트"

    akm("init", r"C:\내 볼트", "--lang", "ko", "--user", "me")
    installed = akm("adapters", "install", "claude-code", "codex", "--allow", "--hook")

    assert [(r["loads"], r["can_write"]) for r in installed["runtimes"]] == [("yes", "yes")] * 2
    assert b"\n" not in (home / ".claude/CLAUDE.md").read_bytes().replace(b"\r\n", b"")
    assert "Read(//c/내 볼트/**)" in (home / ".claude/settings.json").read_text()
    [group] = json.loads((home / ".codex/hooks.json").read_text())["hooks"]["SessionStart"]
    assert group["hooks"][0]["commandWindows"].startswith("& 'C:/내 도구/Scripts/akm.exe' hook ")

    path = "20-knowledge/concepts/캐시.md"
    note = write(vault / path, note_text(path, "캐시는 먼저 비운다.\n").replace("\n", "\r\n"))
    akm("route", "--into", "캐시", "-", stdin="It doesn't 남긴다.\r\n")
    assert b"\n" not in note.read_bytes().replace(b"\r\n", b"")
    assert akm("search", "캐시를")["results"][0]["path"] == path

    with ThreadPoolExecutor(2) as writers:
        texts = [f"선호 {number}번을 따른다." for number in range(6)]
        list(writers.map(lambda text: akm("agent", "route", "--as", "preference", text), texts))
    assert all(text in akm("brief")["text"] for text in texts)
    assert all(text in (vault / "30-context/users/me.md").read_text() for text in texts)
    saved = tree(vault)
    akm("undo", akm("route", "--as", "concept", "왜가리는 물가에 산다.")["change"])
    assert tree(vault) == saved

    assert akm("route", "blue herons", "--ask", "claude-code")["type"] == "tool"
    hook = ("hook", "start", "--runtime", "hermes", "--vault", akm("brief")["vault"])
    assert wine(r"C:\내 도구\Scripts\akm.exe", *hook, stdin="{}")[1].isascii()
    akm("mv", "캐시", "캐시 규칙")
    akm("validate", "--fix")
    assert [f for f in akm("audit")["findings"] if f["severity"] == "error"] == []

    akm("adapters", "uninstall", "--all", "--yes")
    assert (tree(home / ".claude"), tree(home / ".codex")) == before
