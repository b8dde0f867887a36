"""Work out which source is meant, and where it is, from options, settings and earlier loads."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from kbgraph.api.base import Base
from kbgraph.errors import InputError
from kbgraph.sources.files import STDIN
from kbgraph.sources.protocol import Source
from kbgraph.store.origins import Origin, read_origins

Address = Path | str | Sequence[Path | str] | Source


class Location(NamedTuple):
    """Files to read, or else a source to ask."""

    paths: list[str]
    asked: str | Source | None
    name: str | None = None


def locate(source: Address, name: str | None = None) -> Location:
    if isinstance(source, Source):
        return Location([], source, name)
    places = [source] if isinstance(source, str | Path) else list(source)
    live = [p for p in places if isinstance(p, str) and (p.lower() == "wikidata" or "://" in p)]
    if live and len(places) > 1:
        raise InputError("Give one Wikibase as the source, or files, and not both.")
    return Location([], live[0], name) if live else Location(list(map(str, places)), None, name)


def absolute(paths: Sequence[str]) -> list[str]:
    """How a source remembers its files. Standard input cannot be read again."""
    return [] if STDIN in paths else sorted(str(Path(path).resolve()) for path in paths)


class Locating(Base):
    def _location(self, source: Address | None, name: str | None) -> Location:
        if source:
            return locate(source, name)
        known = self._known_locations(name)
        if len(known) > 1:
            names = ", ".join(str(location.name) for location in known)
            raise InputError(f"The graph has several sources. Give --name, one of: {names}.")
        return known[0]

    def _known_locations(self, name: str | None = None) -> list[Location]:
        """The source in kbgraph.toml, or else each source where it was last read."""
        settings = self.settings.sync
        if settings.source:
            place = locate(settings.source, name or settings.name or None)
            return [place._replace(paths=[str(self._from_home(path)) for path in place.paths])]
        origins = [self._loaded(name)] if name else read_origins(self.db).values()
        if not origins:
            raise InputError("The graph is empty. Run `kbgraph load` first.")
        known = [Location(o.paths, o.url or None, o.name) for o in origins if o.paths or o.url]
        if not known:
            raise InputError("The last load left nothing to read again. Give --source.")
        return known

    def _reader_of(self, location: Location) -> Origin | None:
        """The source that last read these very files. They stay its own unless named otherwise."""
        paths = absolute(location.paths)
        readers = [
            origin
            for origin in read_origins(self.db).values()
            if paths and set(paths) <= set(origin.paths) and location.name in (None, origin.name)
        ]
        return readers[0] if len(readers) == 1 else None

    def _loaded(self, name: str) -> Origin:
        origins = read_origins(self.db)
        if name not in origins:
            advice = f"Give --name, one of: {', '.join(origins)}" if origins else "Run `load` first"
            raise InputError(f"Nothing was loaded from the source {name!r}. {advice}.")
        return origins[name]

    def _from_home(self, path: str) -> Path:
        """A path in kbgraph.toml, where a relative one starts at the file's own folder."""
        return self.home / Path(path).expanduser()
