"""The stand-in's EventStreams: `mediawiki.page_change.v1`, as its published schema has it."""

import json
import threading
import uuid
from contextlib import contextmanager
from datetime import UTC, datetime

WIKI_ID = "standinwiki"
STREAM = "mediawiki.page_change.v1"


class Stream:
    def __init__(self):
        self.domain = "wiki.example"
        self.events = []  # each a time, and the bytes to send
        self.centre = "eqiad"
        self.refusals = []  # the statuses for the next connections
        self.connections = []  # the parameters and headers of each
        self.enabled = False  # keeping events costs memory, so only a test of `watch` does
        self._held = None
        self._cuts = 0
        self._news = threading.Condition()

    def publish(self, title, kind, revision, at=None, *, wiki_id=WIKI_ID, domain=None):
        if not self.enabled:
            return
        at, topic = at or datetime.now(UTC), f"{self.centre}.{STREAM}"
        event = {
            "meta": {
                "id": str(uuid.uuid4()),
                "dt": at.isoformat(),
                "domain": domain or self.domain,
                "topic": topic,
            },
            "wiki_id": wiki_id,
            "page_change_kind": kind,
            "page": {"page_title": title, "is_redirect": False},
            "revision": {"rev_id": revision, "comment": "x" * 900},  # about a real event's size
        }
        resume = json.dumps([{"topic": topic, "timestamp": int(at.timestamp() * 1000) + 1}])
        self.send(at, f"event: message\nid: {resume}\ndata: {json.dumps(event)}\n\n".encode())

    def send(self, at, text):
        with self._news:
            (self.events if self._held is None else self._held).append((at, text))
            self._news.notify_all()

    @contextmanager
    def reordered(self):
        """What is published within this comes at its end: backwards, and then all once more."""
        self._held = []
        yield
        held, self._held = self._held, None
        for event in [*reversed(held), *held]:
            self.send(*event)

    def cut(self):
        """Hang up on every reader."""
        with self._news:
            self._cuts += 1
            self._news.notify_all()

    def read(self, since):
        cuts, sent = self._cuts, 0
        yield b":ok\n\n"
        while True:
            with self._news:
                self._news.wait_for(lambda: self._cuts != cuts or len(self.events) > sent)  # noqa: B023
                if self._cuts != cuts:
                    return
                new, sent = self.events[sent:], len(self.events)
            if text := b"".join(text for at, text in new if at >= since):
                yield text
