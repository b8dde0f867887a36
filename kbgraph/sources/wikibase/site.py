"""One Wikibase: the titles of its pages, their revisions, and the entities that they hold."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from functools import cached_property
from time import monotonic

import msgspec

from kbgraph.errors import InputError
from kbgraph.graph import Entity, is_id
from kbgraph.graph.keep import Keep
from kbgraph.sources.wikibase.api import Api, ApiError, batches
from kbgraph.sources.wikibase.replies import Namespace, Page, QueryResult, Reply, Revision
from kbgraph.sources.wikibase_json import Document, parse_entity

log = logging.getLogger(__name__)

_MODELS = {"wikibase-item": "Q", "wikibase-property": "P"}
# Checks are most of a sync's bytes, so each request asks for no more of a revision than it needs.
IDS, AUTHORSHIP = "ids", "ids|timestamp|user|tags"
_CLOCK_SECONDS = 3600
_UNREADABLE = "Left %s alone: it cannot be read (%s)"

_UNKNOWN_LANGUAGES = re.compile(r"""parameter ["']languages["']: ([^\n]*)""")

_decode = msgspec.json.Decoder(Document).decode


class Site:
    def __init__(self, api: Api, keep: Keep) -> None:
        self.api, self.keep = api, keep
        self._info: tuple[QueryResult, float] | None = None  # with when it came

    @property
    def info(self) -> QueryResult:
        return (self._info or self._ask_info())[0]

    def time(self) -> datetime | None:
        """It is asked for again now and then, since no two clocks run alike."""
        is_known = self._info and monotonic() < self._info[1] + _CLOCK_SECONDS
        info, asked = self._info if self._info and is_known else self._ask_info()
        return info.general.time and info.general.time + timedelta(seconds=monotonic() - asked)

    def _ask_info(self) -> tuple[QueryResult, float]:
        self._info = next(self.api.query(meta="siteinfo", siprop="general|namespaces")), monotonic()
        return self._info

    @cached_property
    def namespaces(self) -> dict[str, Namespace]:
        """By the first letter of an id. Wikidata has Q42, where other wikis have Item:Q42."""
        found = {
            _MODELS[namespace.defaultcontentmodel]: namespace
            for namespace in self.info.namespaces.values()
            if namespace.defaultcontentmodel in _MODELS
        }
        if not found:
            raise InputError(f"{self.api.url} holds no entities; give the api.php of a Wikibase")
        return found

    def holds(self, entity_id: str) -> bool:
        return is_id(entity_id) and entity_id[0] in self.namespaces

    def title(self, entity_id: str) -> str:
        prefix = self.namespaces[entity_id[0]].name
        return f"{prefix}:{entity_id}" if prefix else entity_id

    def entity_id(self, title: str) -> str | None:
        name = title.rpartition(":")[2]
        return name if self.holds(name) and self.title(name) == title else None

    def newest(self, ids: Iterable[str], parts: str, *, follow_merges: bool) -> dict[str, Page]:
        """Each id's page, with its newest revision. Ids that the wiki did not settle are absent."""
        params = {"prop": "revisions", "rvprop": parts}
        if follow_merges:
            params["redirects"] = "1"
        found = {}
        for batch in batches(filter(self.holds, ids)):
            titles = {self.title(entity_id): entity_id for entity_id in batch}
            for title, page in self.api.pages(titles, **params).items():
                if page.missing or page.revisions:
                    found[titles[title]] = page
        return found

    def revisions(self, revision_ids: Iterable[int], parts: str = AUTHORSHIP) -> Iterator[Revision]:
        """Revisions of any pages. Those of deleted pages do not come."""
        for batch in batches(revision_ids):
            params = {"revids": "|".join(map(str, batch)), "rvprop": parts}
            if "content" in parts:
                params["rvslots"] = "main"
            for part in self.api.query(prop="revisions", **params):
                for page in part.pages:
                    yield from page.revisions

    def withdrawn(self, revisions: Mapping[str, int]) -> set[str]:
        """The ids whose revision the wiki no longer has, as after a partial undeletion.

        A lagging replica lacks it too. So the same reply must show a later revision of some page,
        or that nothing lags.
        """
        found = set()
        for batch in batches(revisions):
            reply = self.api.call(
                "query",
                prop="revisions",
                rvprop=IDS,
                revids="|".join(str(revisions[entity_id]) for entity_id in batch),
                list="allrevisions",
                arvprop=IDS,
                arvlimit=1,
                meta="siteinfo",
                siprop="dbrepllag",
            )
            part = reply.query or QueryResult()
            latest = max((r.revid for page in part.allrevisions for r in page.revisions), default=0)
            level = any(each.lag is not False and each.lag <= 0 for each in part.dbrepllag)
            for entity_id in batch:
                revision = revisions[entity_id]
                if str(revision) in part.badrevids and (level or latest > revision):
                    found.add(entity_id)
        return found

    def history(self, entity_id: str) -> Iterator[list[Revision]]:
        """One page's revisions, newest first, a request's worth at a time."""
        title, parts = self.title(entity_id), f"{AUTHORSHIP}|sha1"
        for part in self.api.query(prop="revisions", titles=title, rvprop=parts, rvlimit=500):
            yield [revision for page in part.pages for revision in page.revisions]

    def documents(self, ids: Iterable[str], props: str) -> Iterator[tuple[str, Document]]:
        """Each id with what `wbgetentities` says of it, in the kept languages."""
        params = {"props": props}
        if languages := self.keep.language_codes:
            params["languages"] = "|".join(languages)
        if "sitelinks" in props and (sites := self.keep.sites):
            params["sitefilter"] = "|".join(sites)
        for batch in batches(ids):
            yield from self._documents(batch, params)

    def _documents(self, ids: list[str], params: dict[str, str]) -> Iterator[tuple[str, Document]]:
        try:
            reply = self.api.call("wbgetentities", ids="|".join(ids), **params)
            self._check_languages(reply)
            found = reply.entities or {}
            rest = [entity_id for entity_id in ids if entity_id not in found]
        except ApiError as error:
            if error.code != "no-such-entity":
                raise
            # One bad id fails its whole batch.
            found, rest = {}, [entity_id for entity_id in ids if entity_id != error.entity_id]
        for entity_id in ids:
            if entity_id in found and (document := _document(entity_id, found[entity_id])):
                yield entity_id, document
        # A reply that grows too large drops entities, and offers no way to continue.
        if 0 < len(rest) < len(ids):
            yield from self._documents(rest, params)
        elif len(rest) > 1:
            yield from self._documents(rest[: len(rest) // 2], params)
            yield from self._documents(rest[len(rest) // 2 :], params)

    def _check_languages(self, reply: Reply) -> None:
        """The wiki only warns of a code that it does not know. Many have `mul` turned off."""
        warning = reply.warnings.get("wbgetentities")
        text = "\n".join(map(str, warning.values())) if isinstance(warning, dict) else ""
        if match := _UNKNOWN_LANGUAGES.search(text):
            codes = [code.strip(" .") for code in match[1].split(",")]
            if unknown := ", ".join(code for code in codes if code != "mul"):
                raise InputError(
                    f"{self.api.url} knows no language {unknown[:100]!r}; "
                    "give `languages` codes such as en or pt-br"
                )

    def current(self, ids: Iterable[str]) -> Iterator[Entity]:
        """The entities as they are now. Any that have just been merged or deleted do not come."""
        props = "info|datatype|labels|descriptions|aliases|claims|sitelinks"
        for entity_id, document in self.documents(ids, props):
            if (
                document.id == entity_id
                and document.lastrevid
                and (entity := self._parse(document))
            ):
                yield entity

    def past(self, revision_ids: Iterable[int]) -> Iterator[Entity]:
        """The entities as those revisions left them, but for hidden ones and redirects."""
        for revision in self.revisions(revision_ids, "ids|content"):
            slot = revision.slots.get("main")
            document = (
                slot and slot.content and _document(f"revision {revision.revid}", slot.content)
            )
            if document and document.id and (entity := self._parse(document)):
                entity.revision = revision.revid
                yield entity

    def _parse(self, document: Document) -> Entity | None:
        try:
            return parse_entity(document, self.keep)
        except msgspec.DecodeError as error:
            log.warning(_UNREADABLE, document.id, error)
            return None


def _document(name: str, text: msgspec.Raw | str) -> Document | None:
    try:
        return _decode(text)
    except msgspec.DecodeError as error:
        log.warning(_UNREADABLE, name, error)
        return None
