"""Headless Chromium, driven over its DevTools pipe, so that no driver and no port is needed."""

import base64
import contextlib
import itertools
import json
import os
import shutil
import signal
import subprocess
import threading

import pytest

NAMES = ("chromium-headless-shell", "chromium")
PROGRAM = next(filter(None, map(shutil.which, NAMES)), None) if os.name == "posix" else None
FLAGS = [
    *("--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]
PATIENCE = 120  # seconds, after which a browser that hangs is ended
KEY_CODES = {"Tab": 9, "Enter": 13}  # the browser's own answer to a key goes by its code


@contextlib.contextmanager
def browsing(profile):
    """Give a tab, or skip the test."""
    if PROGRAM is None:
        pytest.skip("needs Chromium")
    with contextlib.closing(Browser(profile)) as tab:
        yield tab


class Browser:
    """One tab."""

    def __init__(self, profile):
        flags = [*FLAGS, f"--user-data-dir={profile}"] + ["--no-sandbox"] * (os.geteuid() == 0)
        # It reads descriptor 3, and writes to 4.
        shell = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh"]
        self._process = subprocess.Popen(
            [*shell, PROGRAM, *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        self._numbers, self._unread, self._session = itertools.count(1), b"", {}
        self._events = []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def close(self):
        self._kill()
        self._process.communicate()

    def _kill(self):
        os.killpg(self._process.pid, signal.SIGKILL)

    def _receive(self):
        watchdog = threading.Timer(PATIENCE, self._kill)
        watchdog.start()
        try:
            while b"\0" not in self._unread:
                data = self._process.stdout.read1()
                assert data, "the browser has ended"
                self._unread += data
        finally:
            watchdog.cancel()
        text, _, self._unread = self._unread.partition(b"\0")
        self._events.append(json.loads(text))
        return self._events[-1]

    def call(self, method, **parameters):
        number = next(self._numbers)
        request = {"id": number, "method": method, "params": parameters, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        self._process.stdin.flush()
        while (answer := self._receive()).get("id") != number:
            pass
        assert "error" not in answer, answer
        return answer["result"]

    def _seen(self, *methods):
        return [event["params"] for event in self._events if event.get("method") in methods]

    def open(self, page, *, address="", width=1280, height=800):
        """Open a file, or a URL."""
        is_phone = min(width, height) < 500
        size = {"width": width, "height": height, "mobile": is_phone}
        self.call("Emulation.setDeviceMetricsOverride", **size, deviceScaleFactor=1)
        self.call("Emulation.setTouchEmulationEnabled", enabled=is_phone)
        # Without the blank page between, a new address in the same file would load nothing.
        self._load("Page.navigate", url="about:blank")
        url = page if isinstance(page, str) else page.resolve().as_uri()
        self._load("Page.navigate", url=url + address)

    def _load(self, method, **parameters):
        self._events.clear()
        self.call(method, **parameters)
        while not self._seen("Page.loadEventFired"):
            self._receive()

    def reload(self):
        self._load("Page.reload")

    def back(self):
        """Press Back, to another address of the same page."""
        self.value("new Promise(done => { onpopstate = () => setTimeout(done); history.back() })")

    def wait_for(self, condition):
        poll = f"function look(done) {{ ({condition}) ? done() : setTimeout(look, 5, done) }}"
        self.value(f"new Promise({poll})")

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])

    def complaints(self):
        """The script's errors, and all that the page's policy has refused, since it was opened."""
        return self._seen("Runtime.exceptionThrown", "Log.entryAdded")

    def requests(self):
        return [event["request"]["url"] for event in self._seen("Network.requestWillBeSent")]

    def value(self, expression):
        options = {"returnByValue": True, "awaitPromise": True}
        answer = self.call("Runtime.evaluate", expression=expression, **options)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def each(self, selector, expression="e.textContent"):
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.value(f"{found}.map(e => {expression})")

    def box(self, selector):
        return self.each(selector, "e.getBoundingClientRect().toJSON()")[0]

    def _point(self, selector, across=0.5):
        box = self.box(selector)
        assert box["width"], f"{selector} is not shown"
        return {"x": box["x"] + box["width"] * across, "y": box["y"] + box["height"] / 2}

    def _mouse(self, kind, point):
        self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **point)

    def click(self, selector, across=0.5):
        point = self._point(selector, across)
        self._mouse("mousePressed", point)
        self._mouse("mouseReleased", point)
        self.settle()

    @contextlib.contextmanager
    def dragging(self, start, end, *, touch=False):
        """Press on one element, run the block, and let go on another."""
        start, end = self._point(start), self._point(end)
        if touch:
            self.call("Input.dispatchTouchEvent", type="touchStart", touchPoints=[start])
            yield
            self.call("Input.dispatchTouchEvent", type="touchMove", touchPoints=[end])
            self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
        else:
            self._mouse("mousePressed", start)
            yield
            self._mouse("mouseMoved", end)
            self._mouse("mouseReleased", end)

    def settle(self):
        """Let the events that are due come, such as that of a new address."""
        self.value("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def press(self, *keys):
        for key in keys:
            code = KEY_CODES.get(key, 0)
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, windowsVirtualKeyCode=code)
