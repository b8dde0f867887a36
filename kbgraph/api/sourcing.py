"""From what the user names as a source to one that is open."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kbgraph.api.locating import Locating, Location, absolute
from kbgraph.errors import GuardError, InputError
from kbgraph.graph.times import When, parse_duration
from kbgraph.sources.contents import Contents
from kbgraph.sources.options import ReadOptions, layout_of
from kbgraph.sources.protocol import Source
from kbgraph.sources.snapshots import Snapshot
from kbgraph.store.origins import Origin, read_origin
from kbgraph.tuning import bulk_work

if TYPE_CHECKING:
    from kbgraph.sources.wikibase import Wikibase


log = logging.getLogger(__name__)


def up_to(snapshots: list[Snapshot], at: datetime, path: Path | str) -> list[Snapshot]:
    if kept := [snapshot for snapshot in snapshots if not snapshot.date or snapshot.date <= at]:
        return kept
    raise InputError(f"{path} has no snapshot as of {at:%Y-%m-%d}. Give a later --as-of.")


class Sourcing(Locating):
    _deadline: float | None = None  # set by `run`, as a reading of time.monotonic

    def _read_options(
        self, options: ReadOptions | None, ids: Sequence[str | Path] = ()
    ) -> ReadOptions:
        """The settings say what to keep, unless the options do."""
        options, kept, default = options or ReadOptions(), self.settings.source, ReadOptions()
        if ids:
            from kbgraph.sources.wikibase import parse_ids

            options = replace(options, ids=set(parse_ids(ids)))
        return replace(
            options,
            languages=kept.languages
            if options.languages == default.languages
            else options.languages,
            properties=options.properties or frozenset(kept.properties),
            references=options.references or kept.references,
        )

    @contextmanager
    def _reading(
        self, snapshot: Snapshot, location: Location, options: ReadOptions
    ) -> Iterator[tuple[Origin, Contents]]:
        """Read a snapshot the way that its source's files were read before."""
        name = location.name
        if reader := self._reader_of(location):
            layout: dict[str, Any] = layout_of(options) or reader.layout
            name, options = reader.name, replace(options, **layout)
        tables = read_origin(self.db, name or "tables")
        text = tables.text_attributes - {*options.link_attributes} | {*options.text_attributes}
        links = tables.link_attributes - text | {*options.link_attributes}
        options = replace(options, link_attributes=links, text_attributes=text)
        with bulk_work(), snapshot.read(options) as contents:
            origin = read_origin(self.db, name or contents.default_name)
            if origin.name == tables.name:
                origin.link_attributes, origin.text_attributes = contents.links, text
            if not origin.url:  # a dump only tops up a source that is followed live
                origin.paths, origin.layout = absolute(location.paths), layout_of(options)
            for kind, count in contents.skipped.items():
                log.info("Skipped in %s: %d %s", snapshot.paths[0].name, count, kind)
            try:
                yield origin, contents
            except GuardError as error:
                raise GuardError(f"{snapshot.paths[0].name}: {error}") from None

    def _asking(
        self,
        source: str | Source,
        contact: str | None,
        hold_back: timedelta | str | None,
        max_requests: int | None,
        as_of: When | None,
    ) -> AbstractContextManager[Source]:
        if isinstance(source, str):
            return self._wikibase(source, contact, hold_back, max_requests, as_of)
        return nullcontext(source)

    def _wikibase(
        self,
        address: str,
        contact: str | None = None,
        hold_back: timedelta | str | None = None,
        max_requests: int | None = None,
        as_of: When | None = None,
    ) -> "Wikibase":
        from kbgraph.sources.wikibase import Wikibase

        settings = self.settings.sync
        return Wikibase(
            address,
            self.settings.source,
            contact=contact or os.environ.get("KBGRAPH_CONTACT"),
            max_requests=max_requests or settings.max_requests or None,
            hold_back=parse_duration(settings.hold_back if hold_back is None else hold_back),
            now=self._now(as_of),
            deadline=self._deadline,
        )
