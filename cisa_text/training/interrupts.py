"""Ctrl-C and SIGTERM, held back until the state is whole and can be saved."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# A launcher passes on the Ctrl-C that the terminal has already sent, and that is no second request.
SECONDS_OF_ECHO = 2


@contextmanager
def deferred_interrupts() -> Iterator[list[float]]:
    """Yields the times of the requests to stop. A second request acts at once."""
    requests: list[float] = []

    def note(*_: object) -> None:
        requests.append(time.monotonic())
        if requests[-1] - requests[0] > SECONDS_OF_ECHO:
            raise KeyboardInterrupt

    handled = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, note) for number in handled}
    try:
        yield requests
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
