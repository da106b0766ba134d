"""An H2O server that only this study can use, and that cannot outlive it.

`h2o.init` would join any server that it finds, look for peers by multicast, take requests from
every local user, and keep running after a killed Python.
"""

import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryFile, mkdtemp

from bakeoff.errors import BakeoffError
from bakeoff.plugins.classifiers.h2o_deep_learning import keeper
from bakeoff.plugins.classifiers.h2o_deep_learning.rest import HOST, USER, Server

START_SECONDS = 120


@contextmanager
def private_server() -> Iterator[Server]:
    server = Server(_free_ports(), secrets.token_hex())
    arguments = _java_arguments(server.port)
    # Only this user can read the folder. The keeper removes it.
    folder = Path(mkdtemp(prefix="bakeoff-h2o-"))
    (folder / "nodes").write_text(f"{HOST}:{server.port}\n")
    (folder / "login").write_text(f"{USER}: {server.password}\n")
    # In a session of its own, the keeper survives a signal to the study's whole group.
    with (
        TemporaryFile() as log,
        subprocess.Popen(
            [sys.executable, "-I", keeper.__file__, str(folder), *arguments],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            bufsize=0,
            start_new_session=True,
        ) as process,
    ):
        try:
            if not _comes_up(server, process):
                log.seek(0)
                ending = log.read().decode(errors="replace").strip().splitlines()[-3:]
                raise BakeoffError("\n".join(["H2O's server did not start.", *ending]))
            yield server
        finally:
            # Closing the pipe would not do while a forked process holds a copy of it.
            with suppress(OSError):
                process.stdin.write(b"\n")  # type: ignore[union-attr]


def _java_arguments(port: int) -> list[str]:
    package = find_spec("h2o")
    if package is None or package.origin is None:
        raise BakeoffError("H2O is missing; install it with: pip install h2o")
    jar = Path(package.origin).parent / "backend" / "bin" / "h2o.jar"
    return [
        *("-Dsys.ai.h2o.telemetry.disabled=true", "-Djava.io.tmpdir=.", "-jar", str(jar)),
        *("-name", f"bakeoff-{secrets.token_hex(8)}", "-flatfile", "nodes"),
        *("-ip", HOST, "-web_ip", HOST, "-port", str(port)),
        *("-hash_login", "-login_conf", "login", "-disable_net", "-disable_flow"),
        *("-ice_root", "ice", "-log_level", "WARN"),
    ]


def _free_ports() -> int:
    """A free port whose successor is free too, since H2O takes both."""
    while True:
        with socket.socket() as first, socket.socket() as second:
            first.bind((HOST, 0))
            port = first.getsockname()[1]
            with suppress(OSError, OverflowError):
                second.bind((HOST, port + 1))
                return port


def _comes_up(server: Server, process: subprocess.Popen[bytes]) -> bool:
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(BakeoffError):
            cloud = server.ask("GET", "/3/Cloud")
            if cloud["consensus"] and cloud["cloud_size"]:
                return True
        time.sleep(0.1)
    return False
