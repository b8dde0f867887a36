"""The client that the rest of kbgraph uses."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime, timedelta
from typing import NamedTuple, Self

from kbgraph.errors import InputError
from kbgraph.graph import Entity, Reading, is_id
from kbgraph.graph.ids import WIKIDATA_HOST, wiki_host
from kbgraph.graph.keep import wikipedia_subdomain
from kbgraph.graph.sources import WIKIDATA
from kbgraph.graph.stored import SourceState
from kbgraph.settings.source import SourceSettings
from kbgraph.sources.transport import Pace, Transport, check_address, is_wikimedia
from kbgraph.sources.wikibase import feed, history, names, sparql, stream
from kbgraph.sources.wikibase.api import Api
from kbgraph.sources.wikibase.feed import Touch
from kbgraph.sources.wikibase.fetching import Fetch
from kbgraph.sources.wikibase.holdback import HoldBack
from kbgraph.sources.wikibase.names import Name
from kbgraph.sources.wikibase.site import Site
from kbgraph.sources.wikibase.summaries import add_summaries

WIKIDATA_API = "https://www.wikidata.org/w/api.php"
WIKIDATA_SPARQL = "https://query.wikidata.org/sparql"
# With this little left, what has moved is fetched at once: enough for its history and content.
LAST_REQUESTS, LAST_SECONDS = 5, 60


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
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
        deadline: float | None = None,
        pace: Pace | None = None,
    ) -> None:
        self.name, self.address = wiki_at(address)
        self._settings = settings
        self._transport = Transport(
            settings, contact or settings.contact, max_requests, deadline, pace
        )
        self._transport.check_contact(self.address)
        self._site = Site(Api(self.address, self._transport, settings.maxlag), settings.keep)
        self._hold_back = HoldBack(self._site, hold_back, clock) if hold_back else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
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
        fetch = Fetch(self._site, known, states or {}, self._hold_back, self._with_summaries)
        return fetch.run(self._running_out)

    @property
    def time(self) -> datetime | None:
        """The wiki's own clock, or a little behind it."""
        return self._site.time()

    def current(self, ids: Iterable[str]) -> Iterator[Entity]:
        """The entities as they are now, with no hold-back. Only for looking, never for storing."""
        return self._site.current(filter(self._site.holds, ids))

    def changed_since(
        self, since: datetime, most_requests: int, *, is_recent: bool = False
    ) -> list[Touch] | None:
        """What was touched since then by the wiki's clock, from recent changes.

        None if that would take more requests, or the feed may not reach back. It is trusted to
        reach a time that `is_recent`.
        """
        if (now := self.time) is None or since > now + feed.OVERLAP:
            return None
        return feed.changed_since(self._site, since, most_requests, is_recent=is_recent)

    @property
    def stream_url(self) -> str | None:
        given = self._settings.stream.strip()
        if not given:
            return stream.WIKIMEDIA_STREAM if is_wikimedia(self.address) else None
        if given.lower() == "off":
            return None
        check_address(given, "mend stream in kbgraph.toml, or write off")
        return given

    def stream(self, since: datetime) -> Iterator[tuple[datetime, Touch | None]]:
        """See `stream.follow`. Once `time` has been read, it may run on a thread of its own."""
        assert self.stream_url
        return stream.follow(self._site, self.stream_url, self._transport.agent, since)

    def take_waiting(self) -> dict[str, datetime]:
        """The ids found held back since the last call, each with when to ask again."""
        if not self._hold_back:
            return {}
        waiting, self._hold_back.waiting = self._hold_back.waiting, {}
        return waiting

    @property
    def may_stop(self) -> bool:
        """Whether it has a cap or a deadline."""
        return min(self._transport.requests_left, self._transport.seconds_left) < math.inf

    def keeping_back(self, requests: int) -> AbstractContextManager[None]:
        """Stop early enough to leave room for these, under the cap and before the deadline."""
        return self._transport.keeping_back(requests)

    def past_states(
        self, id_revisions: Mapping[str, int], times: Sequence[datetime]
    ) -> Iterator[tuple[str, list[Entity | None]]]:
        """Each entity as it was at each time, up to the revision that we hold, with no summary.

        A state is None where the entity did not exist yet, or the wiki does not show it.
        """
        return history.past_states(self._site, id_revisions, times)

    def names(
        self, ids: Iterable[str], is_news: Callable[[Name], bool] = lambda _: True
    ) -> Iterator[Name]:
        """A name for each id that the wiki answers for. What is no news needs no judging."""
        return names.names(self._site, self._hold_back, filter(is_id, ids), is_news)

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
