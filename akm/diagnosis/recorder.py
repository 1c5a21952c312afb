"""Catching the first request that a runtime sends. No model answers it.

The recorder is also the runtime's proxy, and forwards nothing, so that a request which was meant
for a real provider ends here too.
"""

import json
import os
import re
import tempfile
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from akm.errors import AkmError
from akm.process import run
from akm.runtimes.runtime import Runtime
from akm.runtimes.sessions import Session
from akm.secrets import mask

_TIMEOUT = 240
_LOGIN = re.compile(r"API_?KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL|^AWS_|_PROXY$", re.IGNORECASE)


def capture(runtime: Runtime, cwd: Path) -> str:
    """The text of the request, in the order in which it was sent."""
    prompts: list[str] = []
    caught = threading.Event()
    if runtime.launcher.call("capture") is None or runtime.program is None:
        raise AkmError("capture-failed", f"{runtime.title} is not on PATH, or cannot be recorded")
    launcher = runtime.launcher

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            try:
                body = dict(json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0)))))
            except (ValueError, TypeError):
                body = {}
            if (prompt := launcher.prompt_in(body)) is not None:
                prompts.append(prompt)
                caught.set()
            self.send_error(400)

        def log_message(self, format: str, *args: Any) -> None:
            pass

    class Server(ThreadingHTTPServer):
        def handle_error(self, request: Any, client_address: Any) -> None:
            """The runtime is stopped in the middle of its request."""

    with Server(("127.0.0.1", 0), Handler) as server, tempfile.TemporaryDirectory() as scratch:
        url = f"http://127.0.0.1:{server.server_port}"
        launch = launcher.prepare(Session("capture", "ping", cwd, Path(scratch), recorder=url))
        sealed: dict[str, str | None] = {name: None for name in os.environ if _LOGIN.search(name)}
        sealed |= {
            spell(f"{kind}_proxy"): url
            for kind in ("http", "https", "all")
            for spell in (str.lower, str.upper)
        }
        sealed |= dict.fromkeys(("no_proxy", "NO_PROXY"), url.removeprefix("http://"))
        launch = replace(launch, env=sealed | launch.env)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            ran = run(
                launch.argv,
                cwd=launch.cwd,
                env=launch.environment,
                timeout=_TIMEOUT,
                until=caught.is_set,
            )
        finally:
            server.shutdown()
    if not prompts:
        raise AkmError("capture-failed", f"{runtime.title} sent no request: {mask(ran.complaint)}")
    return prompts[0]
