"""Starts `memkit lab` on a scratch copy of the course, and Chromium to look at it."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from memkit.course.files import course_root
from tests.browser.jupyterlab import PATIENCE, Notebook, Server

# Every cell is drawn, whether or not it is scrolled into view, and no pop-up covers any.
SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},
    "apputils-extension/notification": {"fetchNews": "false"},
    "apputils-extension/themes": {"adaptive-theme": True},
}


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("Chromium is not on PATH")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("lab")
    course = scratch / "my cöurse"
    for folder in ["lessons", "exercises"]:
        shutil.copytree(course_root() / folder, course / folder)
    for name, values in SETTINGS.items():
        file = scratch / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(values), encoding="utf-8")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    token = secrets.token_hex(16)
    environment = os.environ | {
        "JUPYTERLAB_SETTINGS_DIR": str(scratch / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(scratch / "workspaces"),
        "JUPYTER_DATA_DIR": str(scratch / "data"),
        "JUPYTER_TOKEN": token,
        "MEMKIT_MODEL": "local",
    }
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    with (scratch / "server.log").open("wb") as log:
        process = psutil.Popen(
            [sys.executable, "-m", "memkit", "lab", str(course), *options],
            env=environment,
            stdout=log,
            stderr=subprocess.STDOUT,
        )
    try:
        wait_until_running(process, scratch / "server.log", port)
        yield Server(f"http://127.0.0.1:{port}", token, course)
    finally:
        if process.poll() is None:
            for member in [*process.children(recursive=True), process]:
                member.kill()
        process.wait()


def wait_until_running(process, log, port):
    deadline = time.monotonic() + PATIENCE
    while f"127.0.0.1:{port}/" not in (said := log.read_text(encoding="utf-8", errors="replace")):
        assert process.poll() is None and time.monotonic() < deadline, said
        time.sleep(0.2)


@pytest.fixture(scope="module")
def open_notebook(browser, server):
    """Opens a notebook at laptop size. Afterwards, checks that no page needed the internet."""
    outside = []

    def refuse(route):
        outside.append(route.request.url)
        route.abort()

    context = browser.new_context(viewport={"width": 1366, "height": 768})
    context.set_default_timeout(PATIENCE * 1000)
    context.route(lambda url: not url.startswith(server.url), refuse)
    yield lambda path: Notebook(context.new_page(), server, path)
    context.close()
    assert outside == []
