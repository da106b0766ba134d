"""MLflow's own UI, served from this process, and links into it."""

import json
import os
import socket
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

from bakeoff.errors import BakeoffError, InputError
from bakeoff.records import catalog, local, store, tracking
from bakeoff.records.sink import Sink
from bakeoff.records.store import StudyFolder

HOST = "127.0.0.1"
SCORE = "metrics.`score`"
COLUMNS = [SCORE, "metrics.`fit_seconds`"]
COLUMNS += [f"params.`{name}`" for name in ("dataset", "family", "preprocessors")]


@dataclass(frozen=True)
class Landing:
    page: str
    """The path to one study's runs."""
    views: dict[str, dict[str, Any]]
    """How each experiment first shows its runs: the columns, the order, and the study on top."""


def landing(sink: Sink, folders: list[StudyFolder]) -> Landing:
    """Leads to the last of these studies that the store has. A tune's best trials come first."""
    path, views = "experiments", {}
    order: dict[str, Any] = {}
    for folder in folders:
        study, start = catalog.latest(folder, "study", "start")
        if study and (experiment := sink.find(study["id"])):
            path, order = f"experiments/{experiment}/runs", {}
            if study["kind"] == "tune":
                order = {"orderByKey": SCORE, "orderByAsc": not start.get("greater_is_better")}
            pinned = sink.study_runs(experiment)
            views[experiment] = order | {"selectedColumns": COLUMNS, "runsPinned": pinned}
    query = {key: json.dumps(value).strip('"') for key, value in order.items()}
    return Landing(f"/#/{path}?{urlencode({'workflowType': 'machine_learning'} | query)}", views)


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
    tracking.quieten()
    os.environ["MLFLOW_SERVER_ENABLE_JOB_EXECUTION"] = "false"
    os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "ERROR")
    warnings.simplefilter("ignore")
    import uvicorn

    try:
        app = _application(uri)
    except Exception as error:
        raise BakeoffError(tracking.describe(uri, error, longest=600)) from None
    config = uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=2)
    with suppress(KeyboardInterrupt):
        ready()
        uvicorn.Server(config).run([listener])


def _application(uri: str | None) -> Any:
    import flask
    from mlflow.server import app as pages
    from mlflow.server import constants, fastapi_app, handlers

    folder = store.default_store()
    backend, root = uri or local.uri_of(local.database_of(folder)), (folder / "artifacts").as_uri()
    os.environ[constants.BACKEND_STORE_URI_ENV_VAR] = backend
    os.environ[constants.REGISTRY_STORE_URI_ENV_VAR] = backend
    os.environ[constants.ARTIFACT_ROOT_ENV_VAR] = root
    handlers.initialize_backend_stores(backend, backend, root)
    index = Path(pages.static_folder, "index.html").read_text(encoding="utf-8")
    script = Path(__file__).with_name("landing.html").read_text(encoding="utf-8")

    @pages.before_request
    def land() -> str | None:
        """The bare address leads to the latest study, even one that began after the UI."""
        if flask.request.path != "/":
            return None
        with catalog.opened(uri) as sink:
            found = json.dumps(asdict(landing(sink, store.all_studies())))
        return index.replace("<script", script.replace("LANDING", found) + "<script", 1)

    return fastapi_app.app
