"""The client that the rest of kbgraph uses."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple, Self

from kbgraph.errors import InputError
from kbgraph.graph import Entity, Reading, is_id
from kbgraph.graph.ids import WIKIDATA_HOST, wiki_host
from kbgraph.graph.keep import wikipedia_subdomain
from kbgraph.graph.sources import WIKIDATA
from kbgraph.graph.stored import SourceState
from kbgraph.settings.source import SourceSettings
from kbgraph.sources.wikibase import feed, history, sparql
from kbgraph.sources.wikibase.api import Api, batches
from kbgraph.sources.wikibase.fetching import Fetch
from kbgraph.sources.wikibase.site import IDS, Site
from kbgraph.sources.wikibase.summaries import add_summaries
from kbgraph.sources.wikibase.transport import Transport, check_address
from kbgraph.sources.wikibase_json import Document, parse_entity

WIKIDATA_API = "https://www.wikidata.org/w/api.php"
WIKIDATA_SPARQL = "https://query.wikidata.org/sparql"
# With this little left, what has moved is fetched at once: enough for its history and content.
LAST_REQUESTS, LAST_SECONDS = 5, 60


class EntityLabel(NamedTuple):
    id: str
    label: str | None = None
    datatype: str | None = None
    merged_into: str | None = None


class Candidate(NamedTuple):
    id: str
    label: str
    matched: str  # the label or alias that the search matched


def wiki_at(address: str) -> tuple[str, str]:
    """The name that a wiki goes by unless it is given another, and the address of its API."""
    url = WIKIDATA_API if address.lower() == WIKIDATA else address
    host = check_address(url, "give the address of an api.php, or the word wikidata")
    return (WIKIDATA, WIKIDATA_API) if wiki_host(url) == WIKIDATA_HOST else (host, url)


class Wikibase:
    """A `Source` at the address of an api.php, or at the word `wikidata`.

    `deadline` is a reading of `time.monotonic`. At it, or at `max_requests`, whichever method is
    running raises `StoppedEarly`.
    """

    def __init__(
        self,
        address: str,
        settings: SourceSettings,
        *,
        contact: str | None = None,
        max_requests: int | None = None,
        hold_back: timedelta = timedelta(hours=6),
        now: datetime | None = None,
        deadline: float | None = None,
    ) -> None:
        self.name, self.address = wiki_at(address)
        self._settings = settings
        self._cutoff = (now or datetime.now(UTC)) - hold_back if hold_back else None
        self._transport = Transport(settings, contact or settings.contact, max_requests, deadline)
        self._transport.check_contact(self.address)
        self._site = Site(Api(self.address, self._transport, settings.maxlag), settings.keep)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._transport.close()

    @property
    def requests(self) -> int:
        return self._transport.requests

    @property
    def bytes(self) -> int:
        """Of the replies' bodies, as they travelled."""
        return self._transport.bytes

    def fetch(
        self, known: Mapping[str, int | None], states: Mapping[str, SourceState] | None = None
    ) -> Iterator[Reading]:
        """See `Source.fetch`. The target of a merge comes too, if it is not among the known.

        `states` says what the graph holds of those that are asked for whatever their revision.
        """
        fetch = Fetch(self._site, known, states or {}, self._cutoff, self._with_summaries)
        return fetch.run(self._running_out)

    @property
    def time(self) -> datetime | None:
        """The wiki's own clock, as it stood before this client asked for any entity."""
        return self._site.info.general.time

    def current(self, ids: Iterable[str]) -> Iterator[Entity]:
        """The entities as they are now, with no hold-back. Only for looking, never for storing."""
        return self._site.current(filter(self._site.holds, ids))

    def changed_since(self, since: datetime, checks_needed: int) -> set[str] | None:
        """The ids touched since then by the wiki's clock, from recent changes.

        None if checking `checks_needed` entities is cheaper, or the feed does not reach back.
        """
        return feed.changed_since(self._site, since, checks_needed)

    def past_states(
        self, id_revisions: Mapping[str, int], times: Sequence[datetime]
    ) -> Iterator[tuple[str, list[Entity | None]]]:
        """Each entity as it was at each time, up to the revision that we hold, with no summary.

        A state is None where the entity did not exist yet, or the wiki does not show it.
        """
        return history.past_states(self._site, id_revisions, times)

    def names(self, ids: Iterable[str]) -> Iterator[EntityLabel]:
        """A name for each id that the wiki answers for; a deleted one has no label."""
        for batch in batches(filter(is_id, ids)):
            missing = []
            for entity_id, document in self._site.documents(batch, "info|labels|datatype"):
                if document.missing is None:
                    yield self._name(entity_id, document)
                else:
                    missing.append(entity_id)
            # A double redirect is reported as missing too.
            pages = self._site.newest(missing, IDS, follow_merges=True)
            ends = {k: self._site.entity_id(p.title) for k, p in pages.items() if not p.missing}
            targets = {target for target in ends.values() if target}
            documents = dict(self._site.documents(sorted(targets), "info|labels|datatype"))
            for entity_id in missing:
                found = documents.get(ends.get(entity_id) or "")
                yield self._name(entity_id, found) if found else EntityLabel(entity_id)

    def search(self, name: str) -> list[Candidate]:
        """Items whose label or alias starts like the name, best first."""
        language = self._site.keep.main_language
        reply = self._site.api.call(
            "wbsearchentities", search=name, language=language, uselang=language, type="item"
        )
        return [Candidate(hit.id, hit.label, hit.match.text) for hit in reply.search or []]

    def select(self, query: str) -> list[str]:
        """The ids in the first column of a SPARQL result that holds any."""
        endpoint = self._settings.sparql_endpoint or (
            WIKIDATA_SPARQL if self.name == WIKIDATA else self._site.info.general.sparql
        )
        if not endpoint:
            raise InputError(
                f"{self.name} names no SPARQL endpoint; "
                "set sparql_endpoint under [source] in kbgraph.toml"
            )
        return sparql.select(self._transport, endpoint, query, self._site.info.general.concept_base)

    def _name(self, entity_id: str, document: Document) -> EntityLabel:
        labels = {t.property: t.value.text for t in parse_entity(document, self._site.keep).terms}
        keep = self._site.keep
        codes = keep.language_codes or [keep.main_language, *keep.codes, "mul"]
        keys = [f"label@{code}" for code in codes]
        label = next((labels[key] for key in keys if key in labels), None)
        merged_into = document.id if document.id != entity_id else None
        return EntityLabel(entity_id, label, document.datatype, merged_into)

    def _with_summaries(self, entities: Iterable[Entity]) -> Iterable[Entity]:
        if not self._settings.summaries:
            return entities
        language = self._site.keep.main_language
        url = self._settings.wikipedia_api.replace("{language}", wikipedia_subdomain(language))
        check_address(url, "mend wikipedia_api under [source] in kbgraph.toml")
        return add_summaries(Api(url, self._transport, self._settings.maxlag), language, entities)

    def _running_out(self) -> bool:
        transport = self._transport
        return transport.requests_left <= LAST_REQUESTS or transport.seconds_left <= LAST_SECONDS
