"""The entities of a snapshot's RDF files."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Self

from kbgraph.errors import InputError
from kbgraph.graph import Entity, Gone, Statement, Value, canonical_json, is_term
from kbgraph.graph.derived.vocabulary import RDF_TYPE
from kbgraph.graph.display import Display
from kbgraph.graph.entities import STATEMENTS, part_of
from kbgraph.graph.ids import bare_id
from kbgraph.graph.sources import Syntax
from kbgraph.graph.spool import Spool
from kbgraph.sources.claims import Claim
from kbgraph.sources.contents import Contents
from kbgraph.sources.grouping import Cell, GroupedRows, TableRow
from kbgraph.sources.options import ReadOptions
from kbgraph.sources.rdf import wikibase_triples as idioms
from kbgraph.sources.rdf.nodes import without_node_name
from kbgraph.sources.rdf.parsing import Quads, RdfFile
from kbgraph.sources.rdf.reader import BLANK, TERM_KINDS, RdfReader
from kbgraph.sources.rdf.syntaxes import SYNTAX_NAMES
from kbgraph.sources.wiki_iris import WikiIris, is_wiki_key
from kbgraph.sources.wikibase_json import term

_PART_OF = "http://schema.org/isPartOf"
_NOTES = {idioms.PAGE, idioms.VERSION, idioms.DATATYPE, idioms.REDIRECT, idioms.EXISTS}


class RdfContents(Contents):
    """A set of triples: a repeat counts once, and a subject may be a stub that is only named."""

    trimmed = is_rdf = True

    def __init__(
        self, opened: Sequence[Quads], options: ReadOptions, iris: WikiIris, skipped: Counter[str]
    ) -> None:
        self.ids, self.links, self.skipped = set(), set(), skipped
        self._options = options
        self._wanted = None if options.ids is None else set(options.ids)
        self._claims = [Claim.parse(text) for text in options.claims]
        self._display = Display([options.main_language, *options.codes])
        self._datatypes: dict[str, str] = {}
        self._reader = reader = RdfReader(options, iris, self.skipped, self.broken)
        self._wikibase, self._nodes = reader.wikibase, reader.wikibase.nodes
        rows = chain.from_iterable(map(reader.rows, opened))
        with closing(self._nodes), closing(GroupedRows(rows)) as groups:
            if self.skipped[BLANK] and not groups.ids:
                raise InputError(
                    f"{opened[0].name} has only blank nodes, which cannot be synced; "
                    "give each subject an IRI, which in JSON-LD is its @id"
                )
            self._nodes.seal()
            self._spool: Spool[Entity | Gone] = Spool(Entity | Gone, chunk=500)
            for group in groups:
                cells: dict[str, dict[Cell, None]] = defaultdict(dict)
                for key, cell in zip(group.entities, group.cells, strict=True):
                    cells[key][cell] = None
                for key, its_cells in cells.items():
                    self._add(key, list(its_cells))
        self.skipped += reader.languages.skipped()
        self.read_as = " and ".join(dict.fromkeys(SYNTAX_NAMES[file.syntax] for file in opened))

    @classmethod
    def of_files(cls, files: Mapping[Path, Syntax], options: ReadOptions, iris: WikiIris) -> Self:
        skipped: Counter[str] = Counter()
        opened = [RdfFile(*file, options.encoding, skipped) for file in files.items()]
        return cls(opened, options, iris, skipped)

    def __iter__(self) -> Iterator[Entity | Gone]:
        for reading in self._spool:
            if self._datatypes and isinstance(reading, Entity):
                used = {reading.id, *(statement.property for statement in reading.statements)}
                reading.datatypes = {p: self._datatypes[p] for p in used if p in self._datatypes}
            yield reading

    def rows(self) -> Iterator[TableRow]:
        """What a table can hold of them, for a snapshot that has tables too."""
        for reading in self:
            if isinstance(reading, Gone):
                self.skipped["merges, since tables are read with them"] += 1
                continue
            facts = (fact for fact in reading.facts if fact.rank != "deprecated")
            yield from ((reading.id, Cell(fact.property, fact.value)) for fact in facts)

    def close(self) -> None:
        self._spool.close()

    def _add(self, key: str, cells: list[Cell]) -> None:
        self._nodes.met_damage = False
        notes = {cell.attribute: str(cell.value) for cell in cells if cell.attribute in _NOTES}
        is_wikis = is_wiki_key(key)
        terms = [self._term(cell) for cell in cells if is_term(cell.attribute)]
        terms = self._reader.languages.fold(terms, every=not is_wikis)
        statements = self._statements(
            [cell for cell in cells if not (cell.attribute in _NOTES or is_term(cell.attribute))]
        )
        if not is_wikis and self._is_property(key, statements) and "label" in map(part_of, terms):
            self.names[key] = self._display.properties(key, terms)["label"]
        if idioms.DATATYPE in notes:
            self._datatypes[key] = notes[idioms.DATATYPE]
        target = notes.get(idioms.REDIRECT, key)
        if target != key and not statements:
            if not self._claims and self._is_wanted(key, target):
                self._give(Gone(key, target))
            return
        if target != key:  # a redirect has no statements, so somebody means this as a fact
            statements.append(Statement(idioms.SAME_AS, Value("entity", target)))
        has_page = idioms.PAGE in notes
        if is_wikis and self._wikibase.has_pages and not (has_page or statements):
            # A page names its neighbours, which its JSON only mentions.
            if label := self._display.properties(key, terms).get("label"):
                self.names[key] = label
        elif not is_wikis and self._is_article(statements):
            self.skipped["sitelinks to sites that are not Wikimedia's"] += 1
        elif self._is_wanted(key) and all(c.is_made_by(statements) for c in self._claims):
            kept = [s for s in statements if self._options.keeps_property(s.property)]
            entity = Entity(key, terms, kept, self._revision(notes))
            entity.omits = self._omitted(terms, statements, is_wikis=is_wikis, paged=has_page)
            self.links.update(s.property for s in kept if s.value.kind == "entity")
            self._give(entity)

    def _give(self, reading: Entity | Gone) -> None:
        self.ids.add(reading.id)
        self._spool.append(reading)
        if self._nodes.met_damage:
            self.broken.touched.add(reading.id)

    def _term(self, cell: Cell) -> Statement:
        if isinstance(cell.value, Value):
            return Statement(cell.attribute, cell.value)
        badges = sorted(self._nodes.texts(cell.value, "badge"))
        detail = canonical_json({"badges": badges}) if badges else ""
        return term(cell.attribute, idioms.article_title(cell.value), detail)

    def _statements(self, cells: list[Cell]) -> list[Statement]:
        """A property's full statements repeat its direct claims, if the files have them all."""
        direct, full = defaultdict(list), defaultdict(list)
        for cell in cells:
            key = cell.attribute
            if isinstance(cell.value, Value):
                direct[key].append(Statement(key, without_node_name(cell.value)))
            elif statement := self._nodes.statement(key, cell.value):
                full[key].append(statement)
            else:
                self.skipped["full statements whose value is not given"] += 1
        for key, statements in full.items():
            direct[key] = max(statements, direct[key], key=len)
        return list(chain.from_iterable(direct.values()))

    def _revision(self, notes: dict[str, str]) -> int | None:
        # Wikibase says it of the page, and the query service of the entity.
        versions = (
            self._nodes.texts(notes[idioms.PAGE], idioms.VERSION) if idioms.PAGE in notes else []
        )
        numbers = [text for text in (*versions, notes.get(idioms.VERSION, "")) if text.isdecimal()]
        return max((int(text) for text in numbers if len(text) < 19), default=None)

    def _omitted(
        self, terms: list[Statement], statements: list[Statement], *, is_wikis: bool, paged: bool
    ) -> tuple[str, ...]:
        absent = tuple(sorted(TERM_KINDS - set(map(part_of, terms))))
        if not (paged or statements):
            return STATEMENTS, *absent
        # Names often come in a file of their own, and a query gives only what it was asked for.
        if not terms or (is_wikis and not paged):
            return absent
        if not paged:
            return ()
        # A truthy dump has no sitelinks.
        return ("summary",) if self._wikibase.has_sitelinks else ("sitelink", "summary")

    def _is_wanted(self, *keys: str) -> bool:
        return self._wanted is None or not self._wanted.isdisjoint([*keys, *map(bare_id, keys)])

    def _is_property(self, key: str, statements: list[Statement]) -> bool:
        return key in self._reader.predicates or any(
            s.property == RDF_TYPE and s.value.text.endswith("Property") for s in statements
        )

    def _is_article(self, statements: list[Statement]) -> bool:
        sites = self._wikibase.sites
        return any(s.property == _PART_OF and s.value.text in sites for s in statements)
