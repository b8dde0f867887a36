"""Where a source is: in files, at a Wikibase, on a site, or behind an object of the user's."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from kbgraph import sources
from kbgraph.errors import InputError
from kbgraph.graph.ids import wiki_host
from kbgraph.graph.sources import TABLES, WIKIDATA, Sources, SourceSpec
from kbgraph.sources.files import STDIN, extension
from kbgraph.sources.formats import FORMATS, format_of
from kbgraph.sources.protocol import Source
from kbgraph.sources.web.template import ID, checked, is_template

Address = Path | str | Sequence[Path | str] | Source


class Place(NamedTuple):
    paths: tuple[str, ...] = ()
    url: str = ""
    custom: Source | None = None
    template: str = ""

    @property
    def lasting_paths(self) -> tuple[str, ...]:
        """How a source remembers these files. A link stays a link, and a pipe is not kept."""
        paths = list(map(Path, self.paths))
        is_pipe = STDIN in self.paths or any(path.is_fifo() for path in paths)
        return () if is_pipe else tuple(sorted(map(os.path.abspath, paths)))

    def holds(self, other: "Place") -> bool:
        """Whether that is this wiki or site, or is among these files or in these folders."""
        if self.template:
            return self.template == other.template
        if self.url and other.url:
            return _api(self.url) == _api(other.url)
        ours = {Path(path).resolve() for path in self.lasting_paths}
        theirs = list(map(Path, other.lasting_paths))
        return bool(theirs) and all({p.resolve(), p.parent.resolve()} & ours for p in theirs)

    def owner(self, stored: Sources) -> str | None:
        """The one source that this place is known to belong to."""
        owners = [
            spec.name
            for spec in stored.values()
            if any(
                own.holds(self)
                for own in (
                    Place(url=spec.url, template=spec.template),
                    *(Place(f.paths) for f in spec.files),
                )
            )
        ]
        return owners[0] if len(owners) == 1 or (owners and self.url) else None

    def default_name(self, format: str | None) -> str:
        if self.custom:
            return self.custom.name
        if self.template:
            return checked(self.template)[0]
        if self.url:
            return sources.wikibase.wiki_at(self.url)[0]
        return WIKIDATA if self.is_json(format) else TABLES

    def is_json(self, format: str | None) -> bool:
        if format not in (None, "json") or not self.paths:
            return format == "json"
        first = Path(self.paths[0])
        if first.is_dir():
            named = (f for f in first.iterdir() if not f.name.lower().startswith((".", "names.")))
            files = sorted(f for f in named if extension(f) in FORMATS and f.is_file())
            return bool(files) and all(
                format_of(f, format) == "json" for f in (files[0], files[-1])
            )
        readable = first.exists() or self.paths[0] == STDIN or extension(first) in FORMATS
        return readable and format_of(first, format) == "json"


def locate(address: Address, home: Path | None = None) -> Place:
    """With `home`, it is from the settings, where a relative path starts at their own folder."""
    if isinstance(address, Source):
        return Place(custom=address)
    given = [address] if isinstance(address, str | Path) else list(address)
    live = [a for a in given if isinstance(a, str) and _is_live(a)]
    if live and len(given) > 1:
        raise InputError("Give one address as the source, or files, and not both.")
    if live and is_template(live[0]):
        return Place(template=checked(live[0])[1])
    if live:
        return Place(url=sources.wikibase.wiki_at(live[0])[1])
    return Place(tuple(str(home / Path(path).expanduser() if home else path) for path in given))


def _is_live(address: str) -> bool:
    return address.lower() == WIKIDATA or "://" in address or ID in address


def one_place(source: Address | None, paths: Sequence[Path | str]) -> Address | None:
    if source and paths:
        raise InputError(
            "Give files or a folder, or --source with --ids or --sparql, and not both."
        )
    return source or paths or None


def place_of(spec: SourceSpec) -> Place | None:
    """Where a source was last read: its wiki or site, or the largest of its sets of files."""
    if spec.url:
        return Place(url=spec.url)
    if spec.template:
        return Place(template=spec.template)
    return Place(max(spec.files, key=lambda files: files.size).paths) if spec.files else None


def _api(url: str) -> tuple[str, str]:
    return wiki_host(url), urlsplit(url).path
