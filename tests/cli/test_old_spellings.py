"""What only the first release wrote is refused, and `audit --fix` takes it out of the configs."""

import re

import yaml

from tests.support.terminal import call, error_of, findings


def test_the_old_options_are_unknown(vault):
    assert "--hook" in error_of("agent", "brief", "--hook", "hermes")["message"]
    assert "--profile" in error_of("skills", "sync", "--profile", "hermes:work")["message"]


def outdated():
    return [each for each in findings("audit") if each["code"] == "adapter-outdated"]


def test_audit_reports_a_hook_line_of_the_first_release_and_the_fix_replaces_it(
    home, vault, entry_files
):
    call("adapters", "install", "--hook")
    config = home / ".hermes/config.yaml"
    current = config.read_text()
    for file in (config, home / ".local/state/akm/adapters.json"):
        old_line = r"agent brief --vault \1 --hook hermes"
        text, count = re.subn(
            r'hook prompt --runtime hermes --vault ([^\s"\\]+)', old_line, file.read_text()
        )
        assert count
        file.write_text(text)

    assert [(each["runtime"], each["fix"]) for each in outdated()] == [
        ("hermes", "akm audit --fix")
    ]
    findings("audit", "--fix", "--yes")
    assert yaml.safe_load(config.read_text()) == yaml.safe_load(current)
    assert outdated() == []
