"""The few calls of H2O's REST API that a fit needs.

H2O's Python client keeps one connection for the whole process, which may be the user's own.
"""

import json
import time
from base64 import b64encode
from contextlib import closing
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException
from typing import Any
from urllib.parse import quote, urlencode

from bakeoff.errors import BakeoffError

HOST = "127.0.0.1"
USER = "bakeoff"
SILENCE_SECONDS = 300


@dataclass(frozen=True)
class Server:
    port: int
    password: str = field(repr=False)

    def ask(self, method: str, path: str, **fields: Any) -> Any:
        """Send a form, and return the JSON of the answer."""
        form = urlencode({name: _text(value) for name, value in fields.items()})
        if method != "POST":
            return json.loads(self._send(method, f"{path}?{form}"))
        return json.loads(self._send(method, path, form, "application/x-www-form-urlencoded"))

    def run(self, path: str, **fields: Any) -> None:
        """Start a job, and wait for its end."""
        answer = self.ask("POST", path, **fields)
        job = answer["job"]
        pause = 0.005
        while job["status"] in ("CREATED", "RUNNING"):
            time.sleep(pause := min(1.3 * pause, 0.1))
            job = self.ask("GET", f"/3/Jobs/{quote(job['key']['name'])}")["jobs"][0]
        if job["status"] != "DONE":
            reason = (job["exception"] or job["status"]).strip()
            raise BakeoffError(f"H2O failed: {' '.join(reason.split())[:500]}")

    def upload(self, key: str, csv: bytes) -> None:
        self._send("POST", f"/3/PostFile.bin?destination_frame={key}", csv)

    def download(self, frame: str) -> bytes:
        """A frame as CSV, with a header."""
        return self._send("GET", f"/3/DownloadDataset?frame_id={quote(frame)}")

    def remove(self, key: str) -> None:
        self.ask("DELETE", f"/3/DKV/{quote(key)}")

    def _send(
        self, method: str, path: str, body: Any = None, kind: str = "application/octet-stream"
    ) -> bytes:
        login = b64encode(f"{USER}:{self.password}".encode()).decode()
        headers = {"Authorization": f"Basic {login}", "Content-Type": kind}
        try:
            with closing(HTTPConnection(HOST, self.port, timeout=SILENCE_SECONDS)) as connection:
                connection.request(method, path, body, headers)
                response = connection.getresponse()
                answer = response.read()
        except (OSError, HTTPException) as error:
            raise BakeoffError(f"H2O's server on this machine does not answer: {error}") from error
        if response.status != 200:
            is_json = "json" in response.getheader("Content-Type", "")
            reason = json.loads(answer).get("msg") if is_json else response.reason
            raise BakeoffError(f"H2O refused: {' '.join(str(reason).split())[:500]}")
        return answer


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
