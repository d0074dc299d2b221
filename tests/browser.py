"""Headless Chromium, driven over its DevTools pipe, so that no driver and no port is needed."""

import itertools
import json
import os
import shutil
import signal
import subprocess
import threading

NAMES = ("chromium-headless-shell", "chromium")
PROGRAM = next(filter(None, map(shutil.which, NAMES)), None) if os.name == "posix" else None
FLAGS = [
    *("--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]
PATIENCE = 120  # seconds, after which a browser that hangs is ended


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

    def open(self, path, *, address="", width=1280, height=800):
        size = {"width": width, "height": height, "mobile": min(width, height) < 500}
        self.call("Emulation.setDeviceMetricsOverride", **size, deviceScaleFactor=1)
        # Without the blank page between, a new address in the same file would load nothing.
        for url in ("about:blank", path.resolve().as_uri() + address):
            self._events.clear()
            self.call("Page.navigate", url=url)
            while not self._seen("Page.loadEventFired"):
                self._receive()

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

    def click(self, selector, across=0.5):
        box = self.box(selector)
        assert box["width"], f"{selector} is not shown"
        place = {"x": box["x"] + box["width"] * across, "y": box["y"] + box["height"] / 2}
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)
        self.settle()

    def settle(self):
        """Let the events that are due come, such as that of a new address."""
        self.value("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def press(self, *keys):
        for key in keys:
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key)
