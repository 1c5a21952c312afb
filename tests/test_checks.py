"""The one list of checks."""

import re
import subprocess
import sys
from pathlib import Path

import akm
from tests.support.terminal import run

PACKAGE = Path(akm.__file__).parent


def test_every_check_of_audit_and_doctor_is_in_the_list():
    listed = (PACKAGE / "checks.py").read_text()
    written = []
    for file in [*PACKAGE.glob("drift/*.py"), *PACKAGE.glob("diagnosis/*.py")]:
        names = re.findall(r"(?m)^def ((?:check|judge)_\w+)", file.read_text())
        written += [f"{file.stem}.{name}(" for name in names]
    assert written
    assert [call for call in written if call not in listed] == []


def test_validate_loads_no_runtime_and_no_other_scope(vault):
    script = f"import sys; from {run.__module__} import run; run(['validate']); print(*sys.modules)"
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    loaded = ran.stdout.split()
    assert "akm.checks" in loaded
    heavy = (
        "akm.runtimes.registry",
        "akm.runtimes.builtin",
        "akm.drift",
        "akm.diagnosis",
        "akm.proposals",
    )
    assert [name for name in loaded if name.startswith(heavy)] == []
