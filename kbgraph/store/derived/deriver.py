"""The graph's vocabulary: name what is new, and have the entities follow a name that has changed.

A change is marked as stale before it is stored, and unmarked once every entity has followed it. So
the next run finishes what a kill interrupted.
"""

from collections.abc import Iterable, Mapping

from more_itertools import sliced

from kbgraph.graph.derived.vocabulary import CLASSES, EVERYTHING, NODES
from kbgraph.graph.display import LONGEST_LABEL, label_key
from kbgraph.graph.ids import bare_id
from kbgraph.settings import Settings
from kbgraph.store import codec
from kbgraph.store.database import Database
from kbgraph.store.derived.afresh import read_vocabulary, rederive
from kbgraph.store.derived.classes import choose_classes, label_members, read_members
from kbgraph.store.derived.naming import PropertyNames
from kbgraph.store.derived.settings import report_idle_settings, wanted_classes
from kbgraph.store.derived.units import built_in, read_units
from kbgraph.store.lease import Lease
from kbgraph.store.read.entities import count_tracked, held_ids
from kbgraph.store.sources import read_sources


class Deriver:
    def __init__(self, db: Database, settings: Settings, *, ask_names: bool) -> None:
        self.vocabulary = read_vocabulary(db)
        self.names = PropertyNames(db, self.vocabulary, settings.graph.types, self._save)
        self._db, self._applied = db, self.vocabulary.applied
        self._unnamed = 0 if ask_names else None
        self._mentioned: set[str] = set()
        self._unwritten: dict[str, str | None] = {}  # labels, by id
        self._has_new_settings = self._follow(settings)

    def mention(self, items: set[str], units: set[str], labels: Mapping[str, str]) -> None:
        """Learn the units, and note the qualifiers' items for `write_mentions`."""
        if new := units - self._mentioned:
            self._write_mentions(
                {k: labels.get(k) or built_in(k, self.vocabulary).label for k in new}
            )
        self._unwritten |= {key: labels.get(key) for key in items - units - self._mentioned}
        self._mentioned |= items | units
        if new := units - self._applied.units.keys():
            self._applied.units |= read_units(self._db, new, self.vocabulary)
            self._save()

    def write_mentions(self) -> None:
        """Call it between two batches: an open one has locked many of these nodes."""
        self._write_mentions(self._unwritten)
        self._unwritten = {}

    def mark_stale(self, keys: Iterable[str]) -> None:
        if new := set(keys) - self._applied.stale:
            self._applied.stale |= new
            self._save()

    def before_import(self, lease: Lease) -> bool:
        """While the graph has no entity. Says whether what was derived so far is outdated."""
        outdated = bool(self._applied.stale - {CLASSES})
        self.write_mentions()
        self._catch_up(lease)
        self.mark_stale([CLASSES])  # so that a kill just after the import leaves them to be chosen
        return outdated

    def settle(self, lease: Lease) -> None:
        applied, db = self._applied, self._db
        units = read_units(db, applied.units, self.vocabulary)
        moved = {key for key, unit in units.items() if unit != applied.units[key]}
        applied.units = units
        self.mark_stale(moved)
        reconsider = bool(applied.stale or self.names.uses.keys() & self.vocabulary.instance_of)
        self._catch_up(lease)
        self.names.settle()
        self._catch_up(lease)
        if classes := choose_classes(db, self.vocabulary, recount=reconsider):
            moved = {key for key, _ in classes[0].items() ^ applied.classes.items()}
            new = classes[0].keys() - applied.classes.keys()
            applied.classes, applied.unnamed_classes = classes
            applied.stale |= {f":{key}" for key in moved}
            applied.chosen_for = applied.wanted_classes
            self._save()
            if new == moved:  # as after a first load: nothing has to be compared or taken off
                label_members(db, self.vocabulary, new, lease)
                applied.stale = set()
                self._save()
            self._catch_up(lease)
        if self._has_new_settings:
            report_idle_settings(db, self.vocabulary)

    def _write_mentions(self, labels: Mapping[str, str | None]) -> None:
        rows = [[k, v and v[:LONGEST_LABEL], v and label_key(v)] for k, v in labels.items()]
        for page in sliced(rows, 20_000):
            self._db.write("derived/mention", rows=page, unnamed=self._unnamed)

    def _catch_up(self, lease: Lease) -> None:
        db, vocabulary, stale = self._db, self.vocabulary, self._applied.stale
        if not stale:
            return
        classes = [key[1:] for key in stale if key.startswith(":")]
        ids = held_ids(db, gone=True) if EVERYTHING in stale else self._affected(stale)
        rederive(db, vocabulary, ids, None, lease)
        if EVERYTHING not in stale and (classes or NODES in stale):
            members = (
                held_ids(db, gone=True) if NODES in stale else read_members(db, vocabulary, classes)
            )
            rederive(db, vocabulary, sorted(set(members) - set(ids)), (), lease)
        self._applied.stale, self._applied.former_types = set(), {}
        self._save()

    def _affected(self, stale: set[str]) -> list[str]:
        """Each question scans the graph, so it is asked only if it has to be."""
        ids: list[str] = []
        if properties := dict.fromkeys(stale & self.vocabulary.properties.keys(), True):
            ids += self._db.read("derived/affected", properties=properties)[0]["ids"]
        if units := [bare_id(key) for key in stale & self._applied.units.keys()]:
            ids += self._db.read("derived/measured", units=units)[0]["ids"]
        return list(dict.fromkeys(ids))

    def _follow(self, settings: Settings) -> bool:
        """Take on the settings, and mark what they outdate. False if they are as they were."""
        graph, applied = settings.graph, self._applied
        keeps = [settings.source.keep, *(spec.keep for spec in read_sources(self._db).values())]
        languages = tuple(sorted(filter(_is_language, {c for k in keeps for c in k.codes})))
        classes = wanted_classes(graph)
        outdated = {
            EVERYTHING: graph.direct != applied.direct,
            NODES: languages != applied.languages,
            CLASSES: classes != applied.wanted_classes,
        }
        retyped = {key for key, _ in graph.types.items() ^ applied.types.items()}
        recast = {key for key, _ in graph.roles.items() ^ applied.wanted_roles.items()}
        if not (retyped or recast or any(outdated.values())):
            return False
        applied.direct, applied.languages, applied.wanted_classes = graph.direct, languages, classes
        applied.wanted_roles = dict(graph.roles)
        if self.vocabulary.properties or count_tracked(self._db):
            applied.stale |= {mark for mark, is_outdated in outdated.items() if is_outdated}
        # The properties are stored first, since only the old overrides tell that they must change.
        self.names.follow_settings(retyped, recast)
        applied.types = graph.types
        self._save()
        return True

    def _save(self) -> None:
        self._db.write("derived/write_applied", applied=codec.encode(self._applied))


def _is_language(code: str) -> bool:
    return code != "mul" and code.replace("-", "").isalnum() and code != "key"
