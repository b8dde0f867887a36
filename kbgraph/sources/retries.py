"""When a request is tried again, and after how long."""

import logging
from collections.abc import Callable
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TypeVar
from urllib.parse import urlsplit

import tenacity

from kbgraph.errors import InputError, KbgraphError, StoppedEarly

log = logging.getLogger(__name__)
T = TypeVar("T")

BROKEN_ATTEMPTS = 4
_USUAL_WAIT = 5.0  # seconds, for a busy server that names no time


class Busy(Exception):
    """The server asks us to come back later."""

    def __init__(self, reason: str, retry_after: str | None) -> None:
        super().__init__(reason)
        self.seconds = _seconds(retry_after)


class Broken(Exception):
    """No whole reply came. Another try may go better."""


def check_status(url: str, status: int, retry_after: str | None) -> None:
    if status in (429, 503):
        raise Busy(f"HTTP {status}", retry_after)
    if status >= 500:
        raise Broken(f"HTTP {status}")
    if status in (401, 403):
        raise KbgraphError(f"{url} refuses us (HTTP {status}); check the contact and the token")
    if status != 200:
        raise InputError(f"{url} answers HTTP {status}; check the address")


def retried(
    url: str, attempt: Callable[[], T], max_wait: float, sleep: Callable[[float], None]
) -> T:
    """Make the attempt again, within bounds, while it is busy or broken."""
    host = urlsplit(url).hostname or ""
    patience = _Patience(max_wait)
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type((Busy, Broken)),
        after=patience.count,
        wait=patience.wait,
        stop=patience.gives_up,
        sleep=sleep,
        before_sleep=lambda state: log.info(
            "%s: %s; trying again in %.0f s", host, _failure(state), state.upcoming_sleep
        ),
        reraise=True,
    )
    try:
        return retrying(attempt)
    except Busy as error:
        raise StoppedEarly(
            f"{host} is busy ({error}); the work so far is kept, so run again later"
        ) from error
    except Broken as error:
        raise KbgraphError(
            f"No usable reply from {url} ({error}); check the address and your connection"
        ) from error


class _Patience:
    """With one request. A busy server is waited for by the clock, and a broken one by the count."""

    def __init__(self, max_wait: float) -> None:
        self._max_wait = max_wait
        self._broken = 0

    def count(self, state: tenacity.RetryCallState) -> None:
        self._broken += isinstance(_failure(state), Broken)

    def wait(self, state: tenacity.RetryCallState) -> float:
        if isinstance(failure := _failure(state), Busy):
            # One that keeps saying "Retry-After: 0" must be neither hammered nor asked for ever.
            return max(failure.seconds, min(state.attempt_number - 2, _USUAL_WAIT))
        return 0.25 * 3.0 ** (self._broken - 1)

    def gives_up(self, state: tenacity.RetryCallState) -> bool:
        waiting = state.idle_for + state.upcoming_sleep
        return self._broken >= BROKEN_ATTEMPTS or waiting > self._max_wait


def _failure(state: tenacity.RetryCallState) -> BaseException | None:
    return state.outcome.exception() if state.outcome else None


def _seconds(retry_after: str | None) -> float:
    """Read Retry-After, which is seconds or a date."""
    if retry_after and retry_after.strip().isdecimal():
        return float(retry_after)
    try:
        return max(
            0, (parsedate_to_datetime(retry_after or "") - datetime.now(UTC)).total_seconds()
        )
    except (TypeError, ValueError):
        return _USUAL_WAIT
