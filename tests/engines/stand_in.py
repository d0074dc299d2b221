"""A small Hub engine with a fault of one's choice. It logs what it is told, and its children."""

import os
import signal
import subprocess
import sys
import time

# Each process has a log of its own, as on Windows two that append to one file can lose lines.
fault, name = sys.argv[1], f"{sys.argv[2]}.{time.time_ns()}.{os.getpid()}"
log = open(name, "a", buffering=1)  # noqa: PTH123, SIM115
print(f"pid {os.getpid()}", file=log)
signal.signal(signal.SIGINT, lambda *_: print("interrupted", file=log))
if os.name == "nt":  # as a program may, which a process group of its own would not shield
    import ctypes

    ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)


def say(text):
    print(text, flush=True)


def go():
    if fault in ("crash", "hang"):
        nap = "import time; time.sleep(600)"
        child = subprocess.Popen([sys.executable, "-c", nap, sys.argv[2]])
        print(f"pid {child.pid}", file=log)
    if fault == "crash":
        sys.exit("out of \x1b[31mcheese")
    if fault == "hang":
        time.sleep(600)
    while fault in ("flood", "long", "errors"):
        stream = sys.stderr if fault == "errors" else sys.stdout
        stream.write("x" * 5000 if fault == "long" else "info depth=1\n" * 500)
    if fault == "error":
        say('error message="no weights"')
    elif fault != "slow":
        say('info depth=3 score=+0.25\ninfo pv="32-28 19-23 28x19x23 1-2"\r\n\ninfo nodes=5')
        say(f"done move={sys.argv[3] if sys.argv[3:] else '32-28'}")


for line in sys.stdin:
    log.write(line)
    command = line.split()[0]
    if command == "hub" and fault != "mute":
        say('Welcome!\nid name="Stand in" version=1\nparam name=book value=true type=bool')
        say('param name=variant value=normal type=enum values="normal frisian"')
        say("param name=hash value=1 type=int min=1 max=9\nwait")
    elif command == "init":
        say("ready")
    elif command == "go":
        go()
    elif command == "stop":
        say("done move=31-26")
