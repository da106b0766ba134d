"""Turns Ctrl-C and SIGTERM into a request to stop and save."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def interruptible() -> Iterator[list[int]]:
    """Yields a list that gains each signal received. A third Ctrl-C gives up on saving."""
    received: list[int] = []
    if threading.current_thread() is not threading.main_thread():
        yield received
        return

    def note(number: int, _: object) -> None:
        received.append(number)
        if received.count(signal.SIGINT) > 2:
            raise KeyboardInterrupt

    previous = {number: signal.signal(number, note) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield received
    finally:
        for number, handler in previous.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
        # A program that is told to end, and has no handler of its own, must still end.
        if signal.SIGTERM in received and previous[signal.SIGTERM] == signal.SIG_DFL:
            raise SystemExit(128 + signal.SIGTERM)
