"""A headless browser on loopback, for tests of pages."""

import itertools
import json
import shutil
import subprocess
import time
from contextlib import contextmanager

import pytest
from websockets.sync.client import connect


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def socket_to(url, **options):
    return connect(
        url.replace("http", "ws", 1), max_size=None, proxy=None, open_timeout=60, **options
    )


@contextmanager
def tab_in(tmp_path):
    """A function that sends a DevTools command to a headless browser's one tab."""
    if not shutil.which("chromium"):
        pytest.skip("needs chromium")
    flags = "--headless --no-sandbox --disable-gpu --remote-debugging-port=0 --no-proxy-server "
    flags += "--disable-background-networking --disable-component-update --window-size=1000,800"
    command = ["chromium", *flags.split(), f"--user-data-dir={tmp_path}", "about:blank"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as browser:
        try:
            note = tmp_path / "DevToolsActivePort"
            port, path = wait_for(lambda: note.exists() and note.read_text().split())
            with socket_to(f"http://127.0.0.1:{port}{path}") as tools:
                numbers, session = itertools.count(), {}

                def call(method, **params):
                    tools.send(
                        json.dumps(
                            {"id": (number := next(numbers)), "method": method, "params": params}
                            | session
                        )
                    )
                    while (answer := json.loads(tools.recv(60))).get("id") != number:
                        pass
                    if "not attached" in str(answer.get("error")).lower():  # between two pages
                        return call(method, **params)
                    assert "error" not in answer, answer
                    return answer["result"]

                tab = call("Target.createTarget", url="about:blank")
                session |= call("Target.attachToTarget", flatten=True, **tab)
                yield call
        finally:
            browser.terminate()
