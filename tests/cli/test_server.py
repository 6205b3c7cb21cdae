import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import psutil
import pytest

import relviz
from tests.browser import hosts
from tests.browser.conftest import chromium, page  # noqa: F401

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and names")

# It would break, or run, if it were pasted into code.
NAME = "it's \"odd\" {1} $HOME');\\ .csv"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explore")
    relviz.datasets.load("southern_women").to_frame().to_csv(folder / NAME)
    with serving(folder, "explore", NAME) as server:
        yield server


@contextmanager
def serving(folder, *arguments):
    """The command's process, and the address and token that it sends a browser to."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (browser := folder / "browser").write_text('#!/bin/sh\ncp "${1#file://}" opened.html\n')
    browser.chmod(0o700)
    command = [sys.executable, "-m", "relviz", *arguments, f"--port={port}"]
    # An empty token in the environment would otherwise switch the token off.
    environment = os.environ | {"BROWSER": str(browser), "JUPYTER_TOKEN": ""}
    with (log := folder / "log").open("w") as stream:
        process = subprocess.Popen(
            command, cwd=folder, stdout=stream, stderr=stream, env=environment
        )
    try:
        opened = folder / "opened.html"
        hosts.until(lambda: (opened.exists() and opened.read_text()) or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        address = re.search(r'url=(http://127\.0\.0\.1:\d+)/\?token=([^"]+)"', opened.read_text())
        assert address[2] in log.read_text()
        yield process, *address.groups()
    finally:
        process.send_signal(signal.SIGINT)
        process.wait(60)
    assert "Traceback" not in log.read_text()


def status(address, method="GET"):
    try:
        with build_opener(ProxyHandler({})).open(
            Request(address, method=method), timeout=60
        ) as reply:
            return reply.status if "login" not in reply.url else 403
    except HTTPError as error:
        return error.code


def test_it_listens_on_loopback_only(served):
    sockets = psutil.Process(served[0].pid).net_connections()
    assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


@pytest.mark.parametrize("path", ["/", "/?token=wrong", "/api/kernels/a-b-c-d-e"])
def test_without_the_token_nothing_is_served(served, path):
    process, address, _ = served
    before = psutil.Process(process.pid).children()
    assert status(address + path) >= 400
    assert psutil.Process(process.pid).children() == before


@pytest.mark.browser
def test_the_page_shows_the_file(served, page):  # noqa: F811
    _, address, token = served
    page.goto(f"{address}/?token={token}", timeout=hosts.PATIENCE * 1000)
    page.locator(".rv").get_by_text("18 × 14").first.wait_for(timeout=hosts.PATIENCE * 1000)


@pytest.mark.browser
def test_the_demo_explores_and_plays_the_chosen_example(tmp_path, page):  # noqa: F811
    with serving(tmp_path, "demo") as (_, address, token):
        page.goto(f"{address}/?token={token}", timeout=hosts.PATIENCE * 1000)
        page.locator(".rv").get_by_text("101 × 21").first.wait_for(timeout=hosts.PATIENCE * 1000)
        page.get_by_label("Example").first.select_option("southern_women")
        page.locator(".rv").get_by_text("18 × 14").first.wait_for()
        page.get_by_role("tab", name="Step by step").click()
        page.get_by_role("button", name="Play").first.wait_for()
