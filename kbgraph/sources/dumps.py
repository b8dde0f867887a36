"""Files of Wikibase JSON: one entity, an API reply, JSON lines, or a dump."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import msgspec

from kbgraph.errors import InputError
from kbgraph.graph import Entity, Gone, Reading, Unchanged
from kbgraph.graph.derived.vocabulary import says_more
from kbgraph.graph.entities import MAX_KEY_LENGTH, STATEMENTS
from kbgraph.graph.keep import ALL_LANGUAGES
from kbgraph.graph.likeness import same_wiki
from kbgraph.graph.spool import Spool
from kbgraph.sources.claims import Claim
from kbgraph.sources.contents import Contents
from kbgraph.sources.files import display_name
from kbgraph.sources.json_records import broken_line, read_records
from kbgraph.sources.languages import Languages
from kbgraph.sources.options import ReadOptions
from kbgraph.sources.repeats import Repeats
from kbgraph.sources.sieve import Sieve, own_id
from kbgraph.sources.wikibase_json import Document, omitted_parts, parse_entity, parse_statements


class _Record(Document):
    """An entity, or an API reply that holds some."""

    entities: dict[str, Document] | list[Document] | None = None
    error: dict[str, object] | None = None


_COMPARED = 200
_decode = msgspec.json.Decoder(_Record | list[_Record], strict=False).decode


class DumpContents(Contents):
    trimmed = True
    read_as = "Wikibase JSON"

    def __init__(
        self,
        paths: Sequence[Path],
        options: ReadOptions,
        limit: int | None = None,
        repeats: Repeats | None = None,
    ) -> None:
        self._repeats = repeats
        self.rivalled: set[str] = set()  # the ids that have more than one record
        self.links, self.skipped = set(), Counter()
        self._options, self._languages = options, Languages(options)
        self._wanted = None if options.ids is None else set(options.ids)
        self._claims = [Claim.parse(text) for text in options.claims]
        self._spool: Spool[Reading] = Spool(Reading, chunk=20)
        # For each id, its best record and where the spool has it. The later wins a tie.
        self._newest: dict[str, tuple[tuple[float, ...], int]] = {}
        readings = (reading for path in paths for reading in self._read(path))
        for position, reading in enumerate(islice(readings, limit)):
            self._spool.append(reading)
            if isinstance(reading, Entity):
                self._note_datatypes(reading.datatypes)
            if reading.id in self._newest:
                self.rivalled.add(reading.id)
            found = (_worth(reading), position)
            self._newest[reading.id] = max(found, self._newest.get(reading.id, found))
        self.ids = set(self._newest)
        self.skipped += self._languages.skipped()
        if len(paths) > 1 and self.rivalled and not self.passed_over_a_rival:
            self._refuse_two_wikis(paths)

    @property
    def passed_over_a_rival(self) -> bool:
        """Then it cannot tell which of an entity's records is the best."""
        return bool(self._repeats and self._repeats.unparsed & self.rivalled)

    def _note_datatypes(self, datatypes: dict[str, str]) -> None:
        known = self.datatypes
        if not datatypes.items() <= known.items():
            known |= {k: each for k, each in datatypes.items() if says_more(each, known.get(k))}

    def _refuse_two_wikis(self, paths: Sequence[Path]) -> None:
        displaced: dict[str, Entity] = {}
        for position, reading in enumerate(self._spool):
            lost = self._newest[reading.id][1] != position and len(displaced) < _COMPARED
            if lost and isinstance(reading, Entity):
                displaced[reading.id] = reading
        votes = Counter(
            same_wiki(entity, displaced[entity.id])
            for entity in self
            if isinstance(entity, Entity) and entity.id in displaced
        )
        if 2 * votes["other"] > votes.total():
            raise InputError(
                f"{paths[0]} and the files with it are from different wikis: the same ids stand "
                "for other things. Load each wiki apart, with a --name of its own."
            )

    def _read(self, path: Path) -> Iterator[Reading]:
        parse = partial(self._repeats.readings, parse=self._parse) if self._repeats else self._parse
        name, count, cut = display_name(path), 0, ""
        sieve = Sieve(self._wanted, self._claims)
        for record in read_records(path, sieve.lines):
            count, cut = count + 1, ""
            try:
                found = parse(record[1])
            except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
                line, why = broken_line(record, error), f"this is not a Wikibase entity ({error})"
                cut = f"{name}, line {line}: {why}" if "truncated" in str(error) else ""
                # A line that is no JSON may have run into another entity's.
                is_json = isinstance(error, msgspec.ValidationError)
                own = own_id(record[1]) if is_json else None
                self.broken.skip(name, line, why, *([own] if own else []))
            else:
                yield from found
        if cut:  # the last record
            raise InputError(f"{cut}. The file is cut short; get it again")
        self.broken.end_file(count + sieve.ruled_out)

    def _parse(self, record: bytes) -> list[Reading]:
        return [r for document in _documents(record) for r in self._readings(document)]

    def _readings(self, document: Document) -> Iterator[Entity | Gone]:
        merged = document.entity if document.redirect else (document.redirects or {}).get("from")
        target = document.redirect or document.id
        if document.missing is not None:
            # In a reply, a double redirect looks just like a deletion.
            self.skipped["missing entities"] += 1
        elif (
            not target
            or max(map(len, [target, merged or "", *(document.claims or ())])) > MAX_KEY_LENGTH
        ):
            raise msgspec.ValidationError(f"it needs ids of 1 to {MAX_KEY_LENGTH} characters")
        elif document.type not in ("item", "property", "mediainfo"):
            self.skipped["lexemes" if document.type == "lexeme" else "forms and senses"] += 1
        elif self._is_chosen(document, {target, merged}):
            if merged:
                yield Gone(merged, target)
            if document.id:
                yield self._entity(document)

    def _entity(self, document: Document) -> Entity:
        if document.kbgraph:  # an export is kept whole
            entity = parse_entity(document, self._options)
        else:
            sections = (document.labels, document.descriptions, document.aliases)
            entity = parse_entity(document, self._options, self._languages.among(sections))
            entity.terms = self._languages.fold(entity.terms, every=False)
        entity.omits = omitted_parts(document)
        return entity

    def _is_chosen(self, document: Document, ids: set[str | None]) -> bool:
        return (self._wanted is None or not self._wanted.isdisjoint(ids)) and all(
            claim.is_made_by(parse_statements(document, [claim.property], {}, False))
            for claim in self._claims
        )

    def __iter__(self) -> Iterator[Reading]:
        for position, reading in enumerate(self._spool):
            if self._newest[reading.id][1] == position:
                if isinstance(reading, Entity) and reading.id in self.rivalled:
                    reading.record = ""  # else each sync would have to read the files twice
                yield reading

    def close(self) -> None:
        self._spool.close()


def first_entities(paths: Sequence[Path], count: int) -> list[Entity]:
    with DumpContents(paths, ReadOptions(languages=[ALL_LANGUAGES]), count) as contents:
        return [reading for reading in contents if isinstance(reading, Entity)]


def _worth(reading: Reading) -> tuple[float, ...]:
    """A merge is the last word, and a stub does not displace a record with statements."""
    if isinstance(reading, Gone | Unchanged):
        return (math.inf,)
    return STATEMENTS not in reading.omits, reading.revision or 0, -len(reading.omits)


def _documents(text: bytes) -> Iterator[Document]:
    decoded = _decode(text)
    for record in decoded if isinstance(decoded, list) else [decoded]:
        if record.error is not None:
            raise msgspec.ValidationError(f"it is the API's error {record.error.get('code')!r}")
        if record.entities is None:
            yield record
        elif isinstance(record.entities, dict):
            yield from record.entities.values()
        else:
            yield from record.entities
