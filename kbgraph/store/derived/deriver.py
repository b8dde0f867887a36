"""The graph's vocabulary: name what is new, and have the entities follow a name that has changed.

A change is marked as stale before it is stored, and unmarked once every entity has followed it. So
the next run finishes what a kill interrupted.
"""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial

from more_itertools import sliced
from msgspec.structs import replace

from kbgraph.errors import InputError
from kbgraph.graph.derived import names
from kbgraph.graph.derived.units import BUILT_IN
from kbgraph.graph.derived.vocabulary import (
    EVERYTHING,
    EXTERNAL_ID,
    NODES,
    RDF_TYPE,
    Property,
    Unit,
    Vocabulary,
)
from kbgraph.graph.display import LONGEST_LABEL, label_key
from kbgraph.graph.ids import WIKIDATA_HOST, bare_id, in_space, split_id
from kbgraph.graph.sources import WIKIDATA, known_wikis
from kbgraph.graph.values import finite_number
from kbgraph.progress import task
from kbgraph.settings import Settings
from kbgraph.store import codec
from kbgraph.store.database import Database, Transaction
from kbgraph.store.derived.classes import choose_classes
from kbgraph.store.derived.reconcile import find_gap
from kbgraph.store.lease import Lease
from kbgraph.store.names import read_properties, write_properties
from kbgraph.store.read.entities import held_ids
from kbgraph.store.sources import read_sources

# A store has 65,536 relationship types, and never frees one.
MOST_TYPES = 10_000
_PAGE = 250
_SI_FACTOR = "P2370"

log = logging.getLogger(__name__)


def read_vocabulary(db: Database) -> Vocabulary:
    applied = codec.decode_applied(db.read("derived/read_applied")[0]["applied"])
    vocabulary = Vocabulary(applied, read_properties(db), known_wikis(read_sources(db)))
    vocabulary.instance_of |= {p.id for p in vocabulary.properties.values() if _gives_class(p)}
    return vocabulary


def check_derived(db: Database, ids: Sequence[str], mend_under: Lease | None) -> list[str]:
    """The entities whose derived parts are not as deriving them afresh gives."""
    return _rederive(db, read_vocabulary(db), ids, None, mend_under, strict=True)


class Deriver:
    def __init__(self, db: Database, settings: Settings, *, ask_names: bool) -> None:
        self.vocabulary = read_vocabulary(db)
        self.touched: set[str] = set()  # the properties whose statements this run has written
        self._db, self._applied = db, self.vocabulary.applied
        self._unnamed = 0 if ask_names else None
        self._mentioned: set[str] = set()
        self._types = {p.type for p in self.vocabulary.properties.values() if p.type}
        self._keys: dict[str, set[str]] = defaultdict(set)  # by id space
        for prop in self.vocabulary.properties.values():
            self._keys[_space(prop.id)].add(prop.key or "")
        self._follow(settings)

    def complete(self, properties: list[Property]) -> list[Property]:
        """These properties with their types and keys. A name is fixed once it is from a label."""
        known, completed = self.vocabulary.properties, []
        for prop in sorted(properties, key=lambda p: (len(p.id), p.id)):
            old = known.get(prop.id)
            newly_named = old is not None and names.is_named(prop) and not names.is_named(old)
            completed.append(self._named(prop, anew=newly_named))
        self.vocabulary.instance_of |= {prop.id for prop in completed if _gives_class(prop)}
        self.mark_stale(p.id for p in completed if p.id in known and _form(p) != _form(known[p.id]))
        return completed

    def mention(self, items: set[str], units: set[str], labels: Mapping[str, str]) -> None:
        """Give qualifiers' items and units their nodes, and learn the units."""
        rows = []
        for key in (items | units) - self._mentioned:
            label = labels.get(key) or (self._built_in(key).label if key in units else None)
            rows.append([key, label and label[:LONGEST_LABEL], label and label_key(label)])
        self._mentioned |= items | units
        for page in sliced(rows, 20_000):
            self._db.write("derived/mention", rows=page, unnamed=self._unnamed)
        if new := units - self._applied.units.keys():
            self._applied.units |= self._read_units(new)
            self._save()

    def mark_stale(self, keys: Iterable[str]) -> None:
        if new := set(keys) - self._applied.stale:
            self._applied.stale |= new
            self._save()

    def settle(self, lease: Lease) -> None:
        applied, db = self._applied, self._db
        units = self._read_units(applied.units) if applied.units else {}
        moved = {key for key, unit in units.items() if unit != applied.units[key]}
        applied.units = units
        self.mark_stale(moved)
        reconsider = bool(applied.stale or self.touched & self.vocabulary.instance_of)
        self._catch_up(lease)
        if classes := choose_classes(db, self.vocabulary, recount=reconsider):
            moved = {key for key, _ in classes[0].items() ^ applied.classes.items()}
            applied.classes, applied.unnamed_classes = classes
            applied.stale |= {f":{key}" for key in moved}
            self._save()
            self._catch_up(lease)

    def _catch_up(self, lease: Lease) -> None:
        db, vocabulary, stale = self._db, self.vocabulary, self._applied.stale
        if not stale:
            return
        classes = [key[1:] for key in stale if key.startswith(":")]
        changed = stale & (vocabulary.properties.keys() | self._applied.units.keys())
        ids: list[str] = []
        if EVERYTHING in stale:
            ids = held_ids(db, gone=True)
        elif changed:
            units = [bare_id(key) for key in changed if key in self._applied.units]
            by_id = dict.fromkeys(changed, True)
            ids = db.read("derived/affected", properties=by_id, units=units)[0]["ids"]
        _rederive(db, vocabulary, ids, None, lease)
        if EVERYTHING not in stale and (classes or NODES in stale):
            members = held_ids(db, gone=True) if NODES in stale else self._members(classes)
            _rederive(db, vocabulary, sorted(set(members) - set(ids)), (), lease)
        self._applied.stale = set()
        self._save()

    def _members(self, classes: list[str]) -> list[str]:
        by_id, properties = dict.fromkeys(classes, True), list(self.vocabulary.instance_of)
        ids: list[str] = self._db.read("derived/members", classes=by_id, properties=properties)[0][
            "ids"
        ]
        return ids

    def _follow(self, settings: Settings) -> None:
        graph, applied = settings.graph, self._applied
        listed = [
            settings.source.languages,
            *(s.keep.languages for s in read_sources(self._db).values()),
        ]
        languages = tuple(
            sorted({code for codes in listed for code in codes if _is_language(code)})
        )
        classes = (
            graph.classes if isinstance(graph.classes, dict) else dict.fromkeys(graph.classes, "")
        )
        if (
            ours := {*graph.types.values()} & names.OUR_TYPES
            | {*classes.values()} & names.OUR_LABELS
        ):
            raise InputError(
                f"kbgraph uses the name {min(ours)} itself. Give another under [graph]."
            )
        retyped = {key for key, _ in graph.types.items() ^ applied.types.items()}
        stale = [EVERYTHING] * (graph.direct != applied.direct) + [NODES] * (
            languages != applied.languages
        )
        stale += [" classes"] * (classes != applied.wanted_classes)
        applied.direct, applied.languages, applied.wanted_classes = graph.direct, languages, classes
        # Those that had an override go by their labels again. They are stored first, since the
        # overrides are what tells that they must.
        known = self.vocabulary.properties
        renewed = [replace(known[key], type=None) for key in retyped if key in known]
        self._overrides = graph.types
        self._types = self._types - {known[p.id].type for p in renewed if known[p.id].type} | {
            *graph.types.values()
        }
        applied.stale |= set(stale)
        if renewed:
            write_properties(self._db, known, [], lambda _: self.complete(renewed))
        if stale or retyped:
            applied.types = graph.types
            self._save()

    def _named(self, prop: Property, *, anew: bool) -> Property:
        keys = self._keys[_space(prop.id)]
        if prop.key is None or anew:
            keys.discard(prop.key or "")
            prop = replace(prop, key=names.key_for(prop, keys))
            keys.add(prop.key or "")
        if prop.id in self._overrides:
            return replace(prop, type=self._overrides[prop.id])
        if prop.datatype == EXTERNAL_ID:
            return replace(prop, type=None)
        if (prop.type and not anew) or (not prop.type and len(self._types) >= MOST_TYPES):
            return prop
        prop = replace(prop, type=names.type_for(prop, self._types))
        self._types.add(prop.type or "")
        if len(self._types) == MOST_TYPES:
            log.warning("%s attributes have direct edges. Any more get none.", f"{MOST_TYPES:,}")
        return prop

    def _read_units(self, ids: Collection[str]) -> dict[str, Unit]:
        """A unit's own name and factor, where the graph has them, go before the built-in ones."""
        rows = [[key, in_space(_space(key), _SI_FACTOR)] for key in ids]
        units = {}
        for key, label, factor in self._db.read("derived/units", rows=rows):
            unit = self._built_in(key)
            # A temperature needs more than a factor.
            if not unit.offset and (number := finite_number(str(factor))) is not None:
                unit = replace(unit, factor=number)
            units[key] = replace(unit, label=str(label)) if label else unit
        return units

    def _built_in(self, unit_id: str) -> Unit:
        space, wikis = _space(unit_id), self.vocabulary.wikis
        is_wikidatas = wikis.get(WIKIDATA_HOST) == space or (
            space in ("", WIKIDATA) and space not in wikis.values()
        )
        return BUILT_IN.get(bare_id(unit_id), Unit()) if is_wikidatas else Unit()

    def _save(self) -> None:
        self._db.write("derived/write_applied", applied=codec.encode(self._applied))


def _rederive(
    db: Database,
    vocabulary: Vocabulary,
    ids: Sequence[str],
    scope: Collection[str] | None,
    lease: Lease | None,
    *,
    strict: bool = False,
) -> list[str]:
    """Give the ids that were not right. Without the lease they are left as they are."""

    def work(page: Sequence[str], tx: Transaction) -> list[str]:
        if lease:
            lease.renew(tx)
        gap = find_gap(tx, dict.fromkeys(page, scope), vocabulary, strict=strict)
        if lease:
            gap.close(tx)
        return gap.ids

    wrong = []
    with task("Deriving", len(ids)) as advance:
        for page in sliced(ids, _PAGE if scope is None else 10 * _PAGE):
            wrong += db.transact(partial(work, page), write=lease is not None)
            advance(len(page))
    return wrong


def _form(prop: Property) -> object:
    """What its statements derive from it."""
    return prop.type, prop.key, prop.datatype == EXTERNAL_ID


def _gives_class(prop: Property) -> bool:
    if prop.id in (RDF_TYPE, "P31", f"{WIKIDATA}:P31"):
        return prop.datatype in (None, "wikibase-item", "string")
    return names.plain_type(prop) == "INSTANCE_OF"


def _is_language(code: str) -> bool:
    return code != "mul" and code.replace("-", "").isalnum() and code != "key"


def _space(key: str) -> str:
    return (split_id(key) or ("", ""))[0]
