"""Catching the first request that a runtime sends. No model answers it.

The recorder is also the runtime's proxy, and forwards nothing, so that a request which was meant
for a real provider ends here too.
"""

import json
import os
import re
import tempfile
import threading
from collections.abc import Callable
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from akm.errors import AkmError
from akm.process import run
from akm.runtimes.runtime import Runtime
from akm.runtimes.sessions import Session
from akm.secrets import mask

_TIMEOUT_SECONDS = 240
_POLL_SECONDS = 0.05
_LOGIN = re.compile(r"API_?KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL|^AWS_|_PROXY$", re.IGNORECASE)


class _Recorder(ThreadingHTTPServer):
    """A server on this machine that keeps the prompt of each request, and refuses the request."""

    def __init__(self, prompt_in: Callable[[dict[str, Any]], str | None]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.prompt_in = prompt_in
        self.prompts: list[str] = []

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Ignores the error of a runtime that is stopped in the middle of its request."""


class _Handler(BaseHTTPRequestHandler):
    server: _Recorder

    def do_POST(self) -> None:
        """Records the prompt in a request, if it has one, and always answers with error 400."""
        prompt = self.server.prompt_in(self._json_body())
        if prompt is not None:
            self.server.prompts.append(prompt)
        self.send_error(400)

    def _json_body(self) -> dict[str, Any]:
        """Reads the request's body. One that is no JSON object counts as empty."""
        try:
            length = int(self.headers.get("Content-Length", 0))
            return dict(json.loads(self.rfile.read(length)))
        except (ValueError, TypeError):
            return {}

    def log_message(self, format: str, *args: Any) -> None:
        """Prints nothing, where the base class would print each request."""


def capture(runtime: Runtime, cwd: Path) -> str:
    """Starts a runtime against the recorder, and returns the text of the first request it sends."""
    launcher = runtime.launcher
    if launcher.call("capture") is None or runtime.program is None:
        raise AkmError("capture-failed", f"{runtime.title} is not on PATH, or cannot be recorded")
    with _Recorder(launcher.prompt_in) as recorder, tempfile.TemporaryDirectory() as scratch:
        url = f"http://127.0.0.1:{recorder.server_port}"
        launch = launcher.prepare(Session("capture", "ping", cwd, Path(scratch), recorder=url))
        launch = replace(launch, env=_sealing_variables(url) | launch.env)
        threading.Thread(target=recorder.serve_forever, args=(_POLL_SECONDS,), daemon=True).start()
        try:
            ran = run(
                launch.argv,
                cwd=launch.cwd,
                env=launch.environment,
                timeout=_TIMEOUT_SECONDS,
                until=lambda: bool(recorder.prompts),
            )
        finally:
            recorder.shutdown()
    if not recorder.prompts:
        raise AkmError("capture-failed", f"{runtime.title} sent no request: {mask(ran.complaint)}")
    return recorder.prompts[0]


def _sealing_variables(url: str) -> dict[str, str | None]:
    """Returns the variables that unset every login, and make the recorder at `url` the only proxy."""
    variables: dict[str, str | None] = {name: None for name in os.environ if _LOGIN.search(name)}
    for name in ("http_proxy", "https_proxy", "all_proxy"):
        variables[name] = url
        variables[name.upper()] = url
    for name in ("no_proxy", "NO_PROXY"):
        variables[name] = url.removeprefix("http://")
    return variables
