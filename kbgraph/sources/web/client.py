"""Ask a site about ids, and believe a deletion only while the site answers for others."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

import httpx
from more_itertools import unique_everseen
from msgspec.structs import replace

from kbgraph.errors import KbgraphError
from kbgraph.graph import Entity, Gone, Reading, Unchanged
from kbgraph.graph.entities import STATEMENTS
from kbgraph.graph.ids import bare_id, in_space
from kbgraph.graph.iri_names import is_iri
from kbgraph.graph.stored import SourceState, content_digest
from kbgraph.sources.retries import Busy
from kbgraph.sources.transport import Transport
from kbgraph.sources.web.fetching import Fetcher, NoAnswer, Unreachable
from kbgraph.sources.web.likeness import may_replace
from kbgraph.sources.web.replies import Answer, ReplyReader
from kbgraph.sources.web.subject import Subject
from kbgraph.sources.web.template import address_of, id_in
from kbgraph.sources.web.validators import Validator, layout_of

# After so many ids in a row with no answer, the site must show that it answers for any.
PATIENCE = 25
_UNREACHABLE = 9  # such an id counts as this many
_WITNESSES = 5
_ACCEPT = (
    "application/json, application/ld+json;q=0.9, text/turtle;q=0.8, application/n-triples;q=0.7, "
    "application/rdf+xml;q=0.6, text/html;q=0.5, */*;q=0.1"
)


class _Missing(NoAnswer):
    def __init__(self, status: int) -> None:
        super().__init__(f"HTTP {status}")
        self.status = status


@dataclass
class Website:
    template: str
    transport: Transport
    fetcher: Fetcher
    reader: ReplyReader
    iri_pattern: str = ""  # of the source's ids, where they are IRIs
    held_copy: Callable[[str], Entity] = Entity
    some_held: Callable[[], Sequence[str]] = tuple
    unanswered: dict[str, str] = field(default_factory=dict)  # by id, why
    answered: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.layout = layout_of(self.reader.options)
        self._witness: str | None = None  # the last id that the site gave
        self._doubt = 0  # it builds up over the rounds of a sync

    def fetch(
        self, ids: Iterable[str], held: Mapping[str, SourceState], current: set[str]
    ) -> Iterator[Reading]:
        """Only for the `current` ids does the graph have what their validators vouch for."""
        missing: dict[str, SourceState] = {}
        for key in ids:
            state, requests = held.get(key), self.transport.requests
            try:
                yield from self._readings(key, state, conditional=key in current)
                self._doubt = 0
            except NoAnswer as error:
                self.unanswered[key] = str(error)
                if isinstance(error, _Missing) and state:
                    missing[key] = state
                weight = _UNREACHABLE if isinstance(error, Unreachable) else 1
                self._doubt += weight * (self.transport.requests > requests)
                if self._doubt < PATIENCE:
                    continue
                if not self._answers():
                    raise KbgraphError(
                        f"{self.template} gives none of its entities now: {error}. Nothing is "
                        "removed for that; check the address, or run again later"
                    ) from None
                self._doubt = 0
            except KbgraphError as error:
                if isinstance(error.__cause__, Busy):  # perhaps only this page always is
                    self.unanswered[key] = f"the site is busy ({error.__cause__})"
                raise
            yield from self._confirmed(missing)
        if missing and self._answers():
            yield from self._confirmed(missing)
        elif len(missing) == 1 and set(self.some_held()) <= set(missing):
            # Nothing else can show that the site is up, but no broken one says 410.
            yield from (self._gone(key) for key in missing if self._status(key) == 410)

    def answer(
        self, key: str, validator: Validator | None = None, *, fresh: bool = False
    ) -> Answer | None:
        """None if it has not changed. A `fresh` reply comes from no cache."""
        local_id = self._local_id(key)
        if not (local_id and (address := address_of(self.template, local_id))):
            raise NoAnswer("the template has no address for such an id")
        usual = {"Accept": _ACCEPT} | ({"Cache-Control": "no-cache"} if fresh else {})

        def condition(url: str) -> dict[str, str]:
            return validator.headers(url, self.layout) if validator else {}

        reply = self.fetcher.get(address, lambda url: usual | condition(url))
        subject = Subject(key, local_id, self.template, str(httpx.URL(address)), reply.url)
        if reply.status == 304 and condition(reply.url):
            return None
        try:
            if reply.status != 200:
                is_missing = reply.status in (404, 410) and subject.stayed
                raise _Missing(reply.status) if is_missing else NoAnswer(f"HTTP {reply.status}")
            answer = self.reader.read(reply, subject)
        except NoAnswer as error:
            if subject.stayed:
                raise
            raise NoAnswer("it redirects to a page that does not describe it") from error
        # A 304 would pass for a check of the statements that such a reply leaves out.
        if isinstance(answer.reading, Entity) and STATEMENTS not in answer.reading.omits:
            answer.reading.validator = str(Validator.of(reply, self.layout))
        return answer

    def _readings(self, key: str, state: SourceState | None, *, conditional: bool) -> list[Reading]:
        validator = Validator.parse(state.validator) if state and conditional else None
        answer = self._vetted(key, state, self.answer(key, validator))
        self._note(key)
        if not answer:
            return [Unchanged(key)]
        return [answer.reading, *filter(None, [answer.heir])]

    def _vetted(self, key: str, state: SourceState | None, answer: Answer | None) -> Answer | None:
        found = answer.reading if answer and not answer.is_wikis else None
        if answer and isinstance(found, Entity):
            is_same = state and state.digest == content_digest(found)
            held = Entity(key) if is_same or state is None else self.held_copy(key)
            kept = list(filter(self.reader.options.keeps, held.statements))
            held = replace(held, statements=kept or held.statements)
            if not may_replace(held, found, is_sure=answer.is_sure):
                raise NoAnswer("the reply looks like an error page, and not like the entity")
        self._witness = key
        return answer

    def _confirmed(self, missing: dict[str, SourceState]) -> Iterator[Gone]:
        """The site has just answered for another id. It must do so after their second 404 too."""
        tracked = [key for key, state in missing.items() if state.state == "tracked"]
        gone = [key for key, state in missing.items() if state.state != "tracked"]
        missing.clear()
        again = [key for key in tracked if self._status(key) in (404, 410)]
        yield from map(self._gone, gone + again if again and self._answers() else gone)

    def _gone(self, key: str) -> Gone:
        self._note(key)
        return Gone(key)

    def _note(self, key: str) -> None:
        self.answered.add(key)
        self.unanswered.pop(key, None)

    def _status(self, key: str) -> int | None:
        try:
            self.answer(key, fresh=True)
        except NoAnswer as error:
            return error.status if isinstance(error, _Missing) else None
        return 200

    def _answers(self) -> bool:
        """Whether the site gives any entity right now."""

        def candidates() -> Iterator[str]:
            yield from filter(None, [self._witness])
            others = [k for k in self.some_held() if k not in self.unanswered and self._local_id(k)]
            # Far apart, since what was made together is often deleted together.
            yield from others[:: -max(len(others) // _WITNESSES, 1)]

        for key in islice(unique_everseen(candidates()), _WITNESSES):
            try:
                self._vetted(key, SourceState(0, 0), self.answer(key, fresh=True))
            except Unreachable:
                return False
            except NoAnswer:
                continue
            return True
        return False

    def _local_id(self, key: str) -> str | None:
        if self.iri_pattern:
            return id_in(self.iri_pattern, key)
        local_id = bare_id(key) if self.reader.id_space else key
        is_own = not is_iri(key) and key == in_space(self.reader.id_space, local_id)
        return local_id if is_own else None
