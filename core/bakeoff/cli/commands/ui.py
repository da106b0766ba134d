"""`bakeoff ui`."""

import sys
from typing import Annotated

from typer import Argument, Option, Typer

from bakeoff.errors import InputError


def register(app: Typer) -> None:
    app.command()(ui)


def ui(
    name: Annotated[str | None, Argument(help="The study to show. Default: the latest.")] = None,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 5000,
    browser: Annotated[bool, Option(help="From a terminal, open the page in a browser.")] = True,
) -> None:
    """Browse the studies and their trials in the MLflow UI, on 127.0.0.1."""
    from bakeoff.records import browsing, catalog, local, store, tracking

    uri = tracking.tracking_uri()
    folders = [store.find_study(name)] if name else store.all_studies()
    if uri is None and not local.database_of(store.default_store()).exists():
        raise InputError(
            f"There are no records in {store.default_store()}. "
            "Run `bakeoff tune` first, or go to the folder where it ran."
        )
    with catalog.opened(uri) as sink:
        catalog.close_killed(sink)
        page = browsing.landing(sink, folders).page
    if uri and tracking.scheme_of(uri) in ("http", "https"):
        _show(browsing.server_address(uri) + page, browser)
        return
    with browsing.listen(port) as listener:
        address = f"http://{browsing.HOST}:{listener.getsockname()[1]}"
        print("Starting the MLflow UI. Ctrl-C stops it.", file=sys.stderr)
        browsing.serve(uri, listener, lambda: _show(address + page, browser))


def _show(url: str, browser: bool) -> None:
    import threading
    import webbrowser

    print(url, flush=True)
    if browser and sys.stdout.isatty():
        # Some browsers return only once they are closed.
        threading.Timer(0, webbrowser.open, [url]).start()
