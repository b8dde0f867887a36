"""From what the user names as a source to one that is open."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kbgraph.api.base import Base
from kbgraph.errors import GuardError, InputError
from kbgraph.graph.times import When, parse_duration
from kbgraph.sources.contents import Contents
from kbgraph.sources.options import ReadOptions, layout_of
from kbgraph.sources.protocol import Source
from kbgraph.sources.snapshots import Snapshot, find_snapshots
from kbgraph.store.origins import Origin, read_origin, read_origins

if TYPE_CHECKING:
    from kbgraph.sources.wikibase import Wikibase

Address = Path | str | Source

log = logging.getLogger(__name__)


def is_live(address: str) -> bool:
    return address.lower() == "wikidata" or "://" in address


def is_file(source: Address) -> bool:
    return isinstance(source, Path) or (isinstance(source, str) and not is_live(source))


def up_to(snapshots: list[Snapshot], at: datetime, path: Path | str) -> list[Snapshot]:
    if kept := [snapshot for snapshot in snapshots if not snapshot.date or snapshot.date <= at]:
        return kept
    raise InputError(f"{path} has no snapshot as of {at:%Y-%m-%d}. Give a later --as-of.")


class Sourcing(Base):
    _deadline: float | None = None  # set by `run`, as a reading of time.monotonic

    def _source_and_name(
        self, source: Address | None, name: str | None
    ) -> tuple[Address, str | None]:
        """Fill in what the options leave out: from kbgraph.toml, else from the last load."""
        settings = self.settings.sync
        if source is None and settings.source:
            relative = is_file(settings.source)
            source = self._from_home(settings.source) if relative else settings.source
            name = name or settings.name or None
        if source is not None:
            return source, name
        origins = read_origins(self.db)
        if not origins:
            raise InputError("The graph is empty. Run `kbgraph load` first.")
        known = [o for o in origins.values() if o.address and name in (None, o.name)]
        if len(known) != 1:
            raise InputError(
                f"Say where to read with --source, or --name one of: {', '.join(origins)}."
            )
        return known[0].address, known[0].name

    def _from_home(self, path: str) -> Path:
        """A path in kbgraph.toml, where a relative one starts at the file's own folder."""
        return self.home / Path(path).expanduser()

    def _loaded(self, name: str) -> Origin:
        origins = read_origins(self.db)
        if name not in origins:
            advice = (
                f"Give --name, one of: {', '.join(origins)}." if origins else "Run `load` first."
            )
            raise InputError(f"Nothing was loaded from the source {name!r}. {advice}")
        return origins[name]

    def _newest(self, path: Path | str, as_of: When | None) -> Snapshot:
        snapshots = find_snapshots([path])
        return (up_to(snapshots, self._now(as_of), path) if Path(path).is_dir() else snapshots)[-1]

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

    def _as_loaded(self, path: Path | str, options: ReadOptions | None) -> ReadOptions:
        """Files that were loaded from this path keep their layout, unless the options give one."""
        options, address = self._read_options(options), str(Path(path).resolve())
        origin = next((o for o in read_origins(self.db).values() if o.address == address), None)
        layout: dict[str, Any] = origin.layout if origin and not layout_of(options) else {}
        return replace(options, **layout)

    @contextmanager
    def _reading(
        self, snapshot: Snapshot, name: str | None, options: ReadOptions
    ) -> Iterator[tuple[Origin, Contents]]:
        """Read a snapshot the way that its source's files were read before."""
        tables = read_origin(self.db, name or "tables")
        text = (tables.text_attributes - set(options.link_attributes)) | set(
            options.text_attributes
        )
        links = (tables.link_attributes - text) | set(options.link_attributes)
        with snapshot.read(
            replace(options, link_attributes=links, text_attributes=text)
        ) as contents:
            origin = read_origin(self.db, name or contents.default_name)
            if origin.name == tables.name:
                origin.link_attributes, origin.text_attributes = contents.links, text
            for kind, count in contents.skipped.items():
                log.info("Skipped in %s: %d %s", snapshot.paths[0].name, count, kind)
            try:
                yield origin, contents
            except GuardError as error:
                raise GuardError(f"{snapshot.paths[0].name}: {error}") from None

    def _asking(
        self,
        source: Address,
        contact: str | None,
        hold_back: timedelta | str | None,
        max_requests: int | None,
        as_of: When | None,
    ) -> AbstractContextManager[Source]:
        if isinstance(source, str | Path):
            return self._wikibase(str(source), contact, hold_back, max_requests, as_of)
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
