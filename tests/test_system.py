"""With a real browser, a real cron daemon and systemd's own checker: `make test-system`."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.common import StaleElementReferenceException
from selenium.webdriver.support.ui import Select, WebDriverWait

from akm.drift.schedulers import Job, systemd
from benchmarks.make_vault import build
from tests.support.files import TOKEN, add_note, write
from tests.support.packages import CHECKOUT, pip
from tests.support.terminal import AKM, call

pytestmark = pytest.mark.system

MARKUP = "</script><script>document.title='owned'</script>"


@pytest.fixture
def browser():
    options = webdriver.ChromeOptions()
    for argument in (
        "--headless",
        "--no-sandbox",
        "--disable-dev-shm-usage",
        "--window-size=1400,900",
    ):
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(
        options, webdriver.ChromeService(shutil.which("chromedriver"))
    ) as browser:
        yield browser
        assert browser.get_log("browser") == []
        assert browser.title != "owned"


def texts(browser, selector):
    return [
        each.text for each in browser.find_elements("css selector", selector) if each.is_displayed()
    ]


def test_the_graph_page_searches_filters_and_clicks_through_at_10000_notes(
    browser, home, vault, entry_files
):
    def choose(css, value):
        Select(browser.find_element("css selector", css)).select_by_value(value)

    def click(css, shown):
        browser.find_element("css selector", css).click()
        WebDriverWait(browser, 10, ignored_exceptions=[StaleElementReferenceException]).until(
            lambda _: texts(browser, "h2") == [shown]
        )

    build(vault, 10_000, seed=1)
    add_note(vault, "20-knowledge/a.md", "# 왜가리\n\n[[egret]]", description=json.dumps(MARKUP))
    add_note(vault, "20-knowledge/egret.md", akmBy="codex")
    call("route", "--as", "preference", "--project", "pond", MARKUP)
    call("show", "a")
    browser.get(Path(call("graph", "--html", home / "graph.html")["html"]).as_uri())

    for name, value, title in (
        ("by", "codex", "egret"),
        ("use", "used", "왜가리"),
        ("project", "pond", "pond"),
    ):
        choose(f"[name={name}]", value)
        assert texts(browser, "#list span") == [title]
        choose(f"[name={name}]", "")
    browser.find_element("tag name", "input").send_keys("왜가리")
    click("#list a", "왜가리")
    assert texts(browser, "article p") == [MARKUP]
    click(".around .note", "egret")
    assert texts(browser, ".around .note span") == ["왜가리"]
    choose("[name=age]", "7")
    assert texts(browser, "#list span") == []

    click("nav a[href='#start']", "What a session starts with")
    assert MARKUP not in texts(browser, "pre")[0]
    choose("#panel select", "pond")
    assert MARKUP in texts(browser, "pre")[0]


def test_the_xray_page_folds_searches_and_keeps_text_as_text(browser, home, entry_files):
    write(entry_files["codex"], f"- 항상 존댓말로 답한다.\n- {MARKUP} {TOKEN}\n")
    browser.get(Path(call("xray")["files"][0]).as_uri())

    assert MARKUP in " ".join(texts(browser, "pre"))
    assert texts(browser, "pre mark") == ["[secret]"]
    browser.find_element("tag name", "input").send_keys("존댓말")
    [summary] = [
        each for each in browser.find_elements("tag name", "summary") if each.is_displayed()
    ]
    assert "~/.codex/AGENTS.md" in summary.text
    summary.click()
    assert texts(browser, "pre") == []

    ink = "return getComputedStyle(document.body).color"
    before = browser.execute_script(ink)
    browser.find_element("tag name", "button").click()
    assert browser.execute_script(ink) != before


def test_the_systemd_units_pass_its_own_check(home):
    (program := home / "it's $mine").symlink_to(AKM)
    units = systemd.files(
        Job([str(program), "audit", "--record"], {"CODEX_HOME": '/100% "odd" \\ $HOME'})
    )
    paths = [write(path, content) for path, content in units.items()]
    checked = subprocess.run(["systemd-analyze", "verify", *paths], capture_output=True, text=True)
    assert (checked.returncode, checked.stderr) == (0, "")


@pytest.fixture
def throwaway_user():
    if os.geteuid():
        pytest.skip("only root can make a user and start cron")
    name = f"akm-test-{os.getpid()}"
    subprocess.run(["useradd", "--create-home", name], check=True)
    # The tests' own interpreter may be out of that user's reach, so they get an install of their own.
    python = f"/home/{name}/venv/bin/python"
    subprocess.run(
        ["/usr/bin/python3", "-m", "venv", "--without-pip", f"/home/{name}/venv"], check=True
    )
    pip("--python", python, "install", CHECKOUT)
    yield name
    subprocess.run(["crontab", "-r", "-u", name], capture_output=True)
    subprocess.run(["userdel", "--force", "--remove", name], capture_output=True)


def test_a_real_cron_daemon_runs_the_job(throwaway_user):
    akm = f"/home/{throwaway_user}/venv/bin/akm"

    def as_user(*argv, **options):
        home = f"/home/{throwaway_user}"
        env = {"HOME": home, "PATH": "/usr/bin:/bin", "CODEX_HOME": f"{home}/100% codex"}
        done = subprocess.run(
            argv, user=throwaway_user, cwd=home, env=env, capture_output=True, text=True, **options
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    as_user(akm, "init")
    as_user(akm, "adapters", "install", "codex")
    as_user(akm, "schedule", "install", "--with", "cron")
    as_user(
        "crontab", "-", input="* * " + as_user("crontab", "-l").split(" ", 2)[2]
    )  # every minute

    with subprocess.Popen(
        ["cron", "-f"], stderr=subprocess.DEVNULL
    ) as daemon:  # ends if one runs already
        try:
            for _ in range(90):
                last = json.loads(as_user(akm, "schedule", "status", "--json"))["last_run"]
                if last and last["result"] != "started":
                    break
                time.sleep(1)
        finally:
            daemon.terminate()

    assert last["result"] == "ok"
    assert "codex" in as_user("sh", "-c", "cat akm/70-evaluation/audits/*.md")
