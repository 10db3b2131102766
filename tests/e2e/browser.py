"""Headless Chromium, driven over its DevTools pipe. CHROMIUM names the program if it is not `chromium` on PATH."""

import contextlib
import itertools
import json
import os
import subprocess
import tempfile

from harness import wait_until

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --remote-debugging-pipe""".split()  # noqa: SIM905


class Page:
    def __init__(self, process):
        self.process, self.ids, self.unread, self.session = process, itertools.count(), b"", {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)

    def call(self, method, **params):
        request = {"id": next(self.ids), "method": method, "params": params} | self.session
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while (message := self._receive()).get("id") != request["id"]:
            pass
        assert "error" not in message, message
        return message["result"]

    def open(self, url):
        self.evaluate("window.isOld = true")
        self.call("Page.navigate", url=url)
        self.wait_for(f"!window.isOld && location.href == {json.dumps(url)} && document.readyState == 'complete'")

    def evaluate(self, script):
        answer = self.call("Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def wait_for(self, script):
        wait_until(lambda: self.evaluate(script))

    def texts(self, selector):
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map(node => node.textContent)")

    def click(self, selector, count=1):
        """With the mouse. A count of 2 is the second click of a double click."""
        middle = "(box => ({x: box.x + box.width / 2, y: box.y + box.height / 2}))"
        node = f"document.querySelector({json.dumps(selector)})"
        place = self.evaluate(f"{node}.scrollIntoView({{block: 'nearest'}}); {middle}({node}.getBoundingClientRect())")
        for type in "mousePressed", "mouseReleased":
            self.call("Input.dispatchMouseEvent", type=type, button="left", clickCount=count, **place)

    def press(self, key, *, control=False, repeat=False):
        for type in "keyDown", "keyUp":
            self.call("Input.dispatchKeyEvent", type=type, key=key, modifiers=2 * control, autoRepeat=repeat)

    def resize(self, width, height, *, phone=False):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=phone)

    def _receive(self):
        while b"\0" not in self.unread:
            piece = self.process.stdout.read1()
            assert piece, "Chromium has ended"
            self.unread += piece
        message, _, self.unread = self.unread.partition(b"\0")
        return json.loads(message)


@contextlib.contextmanager
def open_browser():
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []  # It will not start otherwise.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        chromium = [os.environ.get("CHROMIUM", "chromium"), *FLAGS, *as_root, f"--user-data-dir={profile}"]
        # The pipe is descriptors 3 and 4, and closing it ends the browser.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >&2', "sh", *chromium]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            yield Page(process)
