"""Start a follower for each source, also for one that is loaded later, and stop them all."""

import logging
import threading
import time
from collections.abc import Iterator
from datetime import timedelta

from kbgraph.errors import InputError, KbgraphError
from kbgraph.graph.times import parse_duration
from kbgraph.refresh.opening import find_source
from kbgraph.refresh.places import Place
from kbgraph.refresh.source import SourceOptions, readable_sources
from kbgraph.refresh.watch.files import FilesFollower
from kbgraph.refresh.watch.follower import Follower
from kbgraph.refresh.watch.listener import Listener
from kbgraph.refresh.watch.web import WebFollower
from kbgraph.refresh.watch.wiki import WikiFollower
from kbgraph.sources.transport import Pace
from kbgraph.store.sources import read_sources
from kbgraph.workspace import Workspace

_SHORTEST = timedelta(milliseconds=100)
_LOOK_SECONDS = 5
_GRACE_SECONDS = 8  # for work under way. What is cut off is taken up at the next start

log = logging.getLogger(__name__)


def watch(
    workspace: Workspace,
    every: timedelta | str,
    *,
    contact: str | None = None,
    stop: threading.Event | None = None,
) -> None:
    if (interval := parse_duration(every)) < _SHORTEST:
        raise InputError("Give an --every of 0.1s or more.")
    parse_duration(workspace.settings.sync.recheck)
    stop, seconds = stop or threading.Event(), interval.total_seconds()
    running: dict[str, tuple[Place, threading.Event]] = {}  # by source, each with its own stop
    writers: list[threading.Thread] = []
    crashes: list[BaseException] = []

    def run(follower: Follower) -> None:
        try:
            follower.run()
        except BaseException as error:
            crashes.append(error)
            stop.set()

    def start_new() -> None:
        for name in _sources(workspace):
            given = SourceOptions(name=name, contact=contact, pace=Pace())
            place = find_source(workspace, given)[1].place._replace(paths=())
            if name in running and running[name][0] != place:  # as when a dump's source goes live
                running.pop(name)[1].set()
            if name not in running:
                followers = list(
                    _followers(workspace, given, place, seconds, own := threading.Event())
                )
                running[name] = place, own
                for follower in followers:
                    (thread := threading.Thread(target=run, args=[follower], daemon=True)).start()
                    # A listener writes nothing, and only notices a stop at its next event.
                    writers.extend([] if isinstance(follower, Listener) else [thread])

    try:
        start_new()
        said = ""
        while not stop.wait(min(seconds, _LOOK_SECONDS)):
            try:
                start_new()
            except KbgraphError as error:  # the followers tell of an outage
                if isinstance(error, InputError) and str(error) != said:
                    log.error("%s", said := str(error))
    finally:
        for _, own in running.values():
            own.set()
        until = time.monotonic() + _GRACE_SECONDS
        for thread in writers:
            thread.join(max(until - time.monotonic(), 0))
    if crashes:
        raise crashes[0]


def _sources(workspace: Workspace) -> list[str]:
    stored = read_sources(workspace.db)
    names = readable_sources(stored, workspace.settings, workspace.home)
    if not (names := [name for name in names if name in stored]):
        raise InputError("The graph is empty. Run `kbgraph load` first.")
    return names


def _followers(
    workspace: Workspace, given: SourceOptions, place: Place, every: float, stop: threading.Event
) -> Iterator[Follower]:
    if place.template:
        log.info("%s: checking its most pressing entities, every %g s.", given.name, every)
        yield WebFollower(workspace, given, every, stop)
        return
    if not place.url:
        log.info("%s: watching its files, every %g s.", given.name, every)
        yield FilesFollower(workspace, given, every, stop)
        return
    yield (wiki := WikiFollower(workspace, given, every, stop))
    if listener := wiki.hearing.listener:
        log.info("%s: following its stream of changes.", given.name)
        yield listener
    else:
        log.info("%s: asking for its recent changes, every %g s.", given.name, every)
    yield wiki.sets
