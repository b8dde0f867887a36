"""A site that is asked for one entity at a time. Only a check can tell what has changed there."""

import logging
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace as changed
from itertools import islice

from more_itertools import map_reduce
from msgspec.structs import replace

from kbgraph.errors import KbgraphError
from kbgraph.graph import Entity, Reading
from kbgraph.graph.ids import bare_id
from kbgraph.graph.sources import SourceSpec
from kbgraph.graph.times import seconds
from kbgraph.refresh.feeds.asked import AskedFeed
from kbgraph.refresh.feeds.reading import wiki_iris
from kbgraph.refresh.outcome import Outcome
from kbgraph.refresh.plan.edition import Edition
from kbgraph.refresh.plan.tally import PlanTally
from kbgraph.refresh.source import Access
from kbgraph.refresh.writing import RunWriter
from kbgraph.sources.options import ReadOptions
from kbgraph.sources.transport import Transport
from kbgraph.sources.web.client import PATIENCE, Website
from kbgraph.sources.web.fetching import Fetcher, NoAnswer
from kbgraph.sources.web.replies import ReplyReader
from kbgraph.sources.web.validators import Validator
from kbgraph.store.read.entities import read_entities, sample_ids
from kbgraph.store.resting import note_answers
from kbgraph.store.sources import read_sources
from kbgraph.workspace import Workspace

_SAMPLE = 1000
_COMPARED = 5
_NAMED = 10  # ids in the log, for each reason
_LAYOUT = ("entity_column", "encoding")

log = logging.getLogger(__name__)


@contextmanager
def connect(workspace: Workspace, spec: SourceSpec, access: Access) -> Iterator[Website]:
    db, settings, given, template = workspace.db, access.wiki, access.given, access.place.template
    layout = _layout(spec, access)
    options = ReadOptions(
        languages=spec.keep.languages,
        properties=spec.keep.properties,
        references=spec.keep.references,
        link_attributes=spec.link_attributes,
        text_attributes=spec.text_attributes,
        entity_column=layout.get("entity_column", ReadOptions.entity_column),
        encoding=layout.get("encoding", ReadOptions.encoding),
    )

    def held_copy(key: str) -> Entity:
        stored = read_entities(db, [key]).get(key)
        return stored.copy(spec.name) if stored else Entity(key)

    transport = Transport(
        settings, settings.contact, access.max_requests, given.deadline, given.pace
    )
    with closing(transport):
        yield Website(
            template,
            transport,
            Fetcher(transport, template, settings.max_wait),
            ReplyReader(options, wiki_iris(workspace, spec), spec.id_space or ""),
            spec.iri_pattern,
            held_copy,
            lambda: sample_ids(db, spec.name, _SAMPLE),
        )


def sample(
    workspace: Workspace, access: Access, ids: Iterable[str], most: int = _COMPARED
) -> list[Entity]:
    """What the site has under some of these ids, if it is a Wikibase."""
    found: list[Entity] = []
    with connect(workspace, SourceSpec("", keep=access.wiki.keep), access) as site:
        for key in islice(map(bare_id, ids), PATIENCE):
            try:
                answer = site.answer(key)
            except NoAnswer:
                continue
            if answer and isinstance(answer.reading, Entity):
                found += [answer.reading] * answer.is_wikis
                if len(found) in (0, most):
                    break
    return found


class WebFeed(AskedFeed):
    def __init__(
        self, workspace: Workspace, spec: SourceSpec, access: Access, site: Website
    ) -> None:
        super().__init__(workspace, spec, access)
        self.site, self._way = site, "conditional requests"
        self.editions = [Edition(seconds(self.at), keep=changed(spec.keep, summaries=False))]
        self.reported: Collection[str] = ()  # the user knows that these get no answer
        self._read_otherwise: set[str] = set()

    def edition(self, entity_id: str) -> Edition:
        return self.editions[0]._replace(reread_otherwise=entity_id in self._read_otherwise)

    def account(self, tally: PlanTally, ids: Sequence[str] | None, outcome: Outcome) -> None:
        super().account(tally, ids, outcome)
        site = self.site
        outcome.requests, outcome.bytes = site.transport.requests, site.transport.bytes
        outcome.unanswered = dict(site.unanswered)
        by_reason = map_reduce(sorted(site.unanswered.keys() - self.reported), site.unanswered.get)
        for why, keys in sorted(by_reason.items(), key=lambda each: -len(each[1])):
            named = ", ".join(repr(key[:100]) for key in keys[:_NAMED])
            more = f" and {len(keys) - _NAMED:,} more" if keys[_NAMED:] else ""
            log.warning("No answer for %s%s: %s.", named, more, why)
        if self.access.given.loading and site.unanswered and not (site.answered or self.failure):
            self.failure = KbgraphError(
                f"{site.template} gave none of these entities. Check the address and the ids."
            )

    def remembered(self, tally: PlanTally) -> SourceSpec:
        spec = self.spec
        if not self.site.answered:  # a mistyped address does not become the source
            return read_sources(self.db).get(spec.name, spec)
        return replace(
            spec.having_named(self.site.reader.iris.seen),
            template=self.site.template,
            files=(),
            remembered=spec.remembered | _layout(spec, self.access),
        )

    def finish(self, writer: RunWriter, tally: PlanTally, outcome: Outcome) -> None:
        site = self.site
        note_answers(self.db, self.spec.name, site.answered, site.unanswered, seconds(self.at))

    def _ask(self, ids: Sequence[str], command: str) -> Iterator[Reading]:
        if not ids or self.failure:
            return
        held = {key: h.state for key, h in self.states.of(ids).items()}
        layouts = ((key, Validator.parse(state.validator).layout) for key, state in held.items())
        self._read_otherwise.update(
            key for key, was in layouts if was not in ("", self.site.layout)
        )
        current = {key for key, state in held.items() if self._is_current(state, command)}
        yield from self.site.fetch(ids, held, current)


def _layout(spec: SourceSpec, access: Access) -> dict[str, str]:
    """The field of ids is that of the files that the site takes over from, unless it is given."""
    columns = {k: v for files in spec.files for k, v in files.layout.items() if k == _LAYOUT[0]}
    return columns | {key: value for key, value in access.layout.items() if key in _LAYOUT}
