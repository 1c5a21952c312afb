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
from akm.runtimes.configs import as_list
from akm.runtimes.runtime import Runtime
from akm.text.secrets import mask

_TIMEOUT = 240
_LOGIN = re.compile(r"API_?KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL|^AWS_|_PROXY$", re.IGNORECASE)


def capture(runtime: Runtime, cwd: Path) -> str:
    """The text of the request, in the order in which it was sent."""
    requests: list[Any] = []
    caught = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            try:
                body = dict(json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0)))))
            except (ValueError, TypeError):
                body = {}
            if body.get("tools") or any("tools" in item for item in as_list(body.get("input"))):
                requests.append(body)  # the session's own, not one for a title or a summary
                caught.set()
            self.send_error(400)

        def log_message(self, format: str, *args: Any) -> None:
            pass

    class Server(ThreadingHTTPServer):
        def handle_error(self, request: Any, client_address: Any) -> None:
            """The runtime is stopped in the middle of its request."""

    with Server(("127.0.0.1", 0), Handler) as server, tempfile.TemporaryDirectory() as scratch:
        url = f"http://127.0.0.1:{server.server_port}"
        launch = runtime.recorded(url, cwd, Path(scratch)) if runtime.program else None
        if launch is None:
            raise AkmError(
                "capture-failed", f"{runtime.title} is not on PATH, or cannot be recorded"
            )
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
    if not requests:
        raise AkmError("capture-failed", f"{runtime.title} sent no request: {mask(ran.complaint)}")
    return text_in(
        [requests[0].get(key) for key in ("system", "instructions", "messages", "input")]
    )


def text_in(value: Any) -> str:
    """The words of a message, or of a list of them, in any of the three wire formats."""
    if isinstance(value, dict):
        return text_in(value.get("text") or value.get("content"))
    if isinstance(value, list):
        return "\n\n".join(filter(None, map(text_in, value)))
    return value if isinstance(value, str) else ""
