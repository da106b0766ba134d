"""MLflow's own UI, served from this process, and links into it."""

import os
import socket
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlencode, urlsplit

from bakeoff.errors import BakeoffError, InputError
from bakeoff.records import catalog, local, store, tracking
from bakeoff.records.sink import Sink
from bakeoff.records.store import StudyFolder

HOST = "127.0.0.1"
COLUMNS = ("metrics.`score`", "metrics.`fit_seconds`", "params.`family`", "params.`preprocessors`")


def landing(sink: Sink, folders: list[StudyFolder]) -> str:
    """The path to the runs of the last of these studies that the store has, the best first."""
    view = {"workflowType": "machine_learning"}
    for folder in reversed(folders):
        entry = catalog.describe(folder)
        if entry.id and (experiment := sink.find(entry.id)):
            if entry.kind == "tune":
                descending = catalog.latest(folder, "start").get("greater_is_better")
                view |= {"orderByKey": COLUMNS[0], "orderByAsc": "false" if descending else "true"}
            return f"/#/experiments/{experiment}/runs?{urlencode(view)}"
    return f"/#/experiments?{urlencode(view)}"


def server_address(uri: str) -> str:
    """A tracking server's address, without the user and password."""
    parts = urlsplit(uri)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        raise InputError(
            f"Cannot serve on port {port}: {os.strerror(error.errno or 0).lower()}. "
            "Choose another with --port."
        ) from None


def serve(uri: str | None, listener: socket.socket, ready: Callable[[], None]) -> None:
    """Serve until interrupted. `mlflow ui` would import MLflow twice, in two processes."""
    folder = store.default_store()
    backend, root = uri or local.uri_of(local.database_of(folder)), folder / "artifacts"
    tracking.quieten()
    os.environ["MLFLOW_SERVER_ENABLE_JOB_EXECUTION"] = "false"
    os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "ERROR")
    import uvicorn
    from mlflow.server import constants

    os.environ[constants.BACKEND_STORE_URI_ENV_VAR] = backend
    os.environ[constants.REGISTRY_STORE_URI_ENV_VAR] = backend
    os.environ[constants.ARTIFACT_ROOT_ENV_VAR] = root.as_uri()
    from mlflow.server.fastapi_app import app
    from mlflow.server.handlers import initialize_backend_stores

    try:
        initialize_backend_stores(backend, backend, root.as_uri())
    except Exception as error:
        raise BakeoffError(tracking.describe(uri, error)) from None
    ready()
    config = uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=2)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
