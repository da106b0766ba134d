"""A script that runs Java until its own standard input closes, and then cleans up.

The study holds the other end of that pipe, and the system closes it however the study ends, even
by `kill -9`. Usage: keeper.py FOLDER JAVA_ARGUMENT...
"""

import os
import shutil
import signal
import subprocess
import sys
import threading


def find_java() -> str | None:
    home = os.environ.get("JAVA_HOME")
    in_home = shutil.which("java", path=os.path.join(home, "bin")) if home else None
    return in_home or shutil.which("java")


def keep(folder: str, arguments: list[str]) -> None:
    def end_with_input() -> None:
        os.read(sys.stdin.fileno(), 1)
        jvm.kill()

    try:
        command = [find_java() or "java", *arguments]
        jvm = subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL)
        signal.signal(signal.SIGTERM, lambda *_: jvm.kill())
        threading.Thread(target=end_with_input, daemon=True).start()
        jvm.wait()
    finally:
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    keep(sys.argv[1], sys.argv[2:])
