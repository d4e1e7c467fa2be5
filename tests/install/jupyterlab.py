"""Starts `memkit lab` on loopback, and asks it questions."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from urllib.request import ProxyHandler, Request, build_opener

TOKEN = "for-this-test"


@contextmanager
def running_lab(command, scratch, cwd=None):
    """Yields a function that requests a path from the server."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port", str(port)]
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR")
    variables = {**os.environ, "JUPYTER_TOKEN": TOKEN, **dict.fromkeys(folders, str(scratch))}
    opener = build_opener(ProxyHandler({}))

    def request(path):
        headers = {"Authorization": f"token {TOKEN}"}
        return opener.open(Request(f"http://127.0.0.1:{port}{path}", headers=headers), timeout=120)

    with subprocess.Popen([*command, *options], cwd=cwd, env=variables) as server:
        try:
            _wait_for(server, request)
            yield request
        finally:
            server.terminate()


def _wait_for(server, request):
    deadline = time.monotonic() + 240
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), request("/api/status"):
            return
        time.sleep(0.2)
    raise AssertionError("JupyterLab did not start")
