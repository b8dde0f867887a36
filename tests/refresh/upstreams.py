"""Sources for the law test to edit. Each knows what it says now, and what it has changed."""

import json

from kbgraph.graph import Entity, Statement, Value
from tests.helpers import write_table
from tests.refresh.support import records
from tests.sources.support import hours_ago

IDS = ["Q1", "Q2", "Q3"]


class Upstream:
    def __init__(self):
        self.changed = set()  # pairs of an id and an attribute, or None for all of it

    def facts(self, key, keep):
        """Pairs of an attribute and a value, or None if it has no such entity."""
        raise NotImplementedError


class Table(Upstream):
    """One file that is exported anew, or a folder that gains dated ones; and files of fixes."""

    def __init__(self, name, folder, clock, *, dated):
        super().__init__()
        self.name, self.clock, self.dated = name, clock, dated
        self.place = folder / (name if dated else f"{name}.csv")
        self.rows = {key: {f"{name} a": "first", "label": f"{key} in {name}"} for key in IDS}
        self.fixes = 0
        self.export()

    def edit(self, key, attribute, value):
        attribute = attribute if attribute == "label" else f"{self.name} {attribute}"
        self.rows[key][attribute] = value
        self.changed.add((key, attribute))
        return key

    def export(self):
        dated = self.place / f"export_{self.clock():%Y-%m-%d}.csv"
        write_table(dated if self.dated else self.place, self._rows(IDS))

    def fix(self, key):
        self.fixes += 1
        return write_table(self.place.with_name(f"fix {self.fixes}.csv"), self._rows([key]))

    def load(self, kb):
        kb.load(self.place, name=self.name)

    def facts(self, key, keep):
        return sorted((name, value) for name, value in self.rows[key].items() if value)

    def _rows(self, ids):
        return [(key, *fact) for key in ids for fact in self.facts(key, None)]


class Wiki(Upstream):
    def __init__(self, name, wiki, folder, prefix=""):
        super().__init__()
        self.name, self.wiki, self.prefix = name, wiki, prefix
        self.file = folder / f"{name}.jsonl"
        for part in (wiki.pages, wiki.revisions, wiki.deleted, wiki.log):
            part.clear()
        for key in IDS:
            wiki.edit(key, label=f"{key} in {name}", P1=name, P2="Q3", at=hours_ago(9))
            wiki.edit(key, label=f"{key} auf {name}", language="de", at=hours_ago(9))

    def has(self, key):
        return (head := self.wiki.head(key)) and "redirect" not in head.content

    def edit(self, key, attribute, value):
        if attribute.startswith("label"):
            self.wiki.edit(key, label=value or "plain", language=attribute[-2:])
        else:
            self.wiki.edit(key, **{attribute: value or []})
            attribute = self.prefix + attribute
        self.changed.add((self.prefix + key, attribute))

    def remove(self, key, into):
        self.wiki.merge(key, into) if into else self.wiki.delete(key)
        self.changed |= {(self.prefix + each, None) for each in (key, into) if each}

    def dump(self, key, parts):
        [record] = records(self.wiki, key)
        kept = {part: record[part] for part in ("type", "id", "lastrevid", *parts)}
        self.file.write_text(json.dumps(kept))
        return self.file

    def load(self, kb):
        kb.load(source=self.wiki.url, ids=IDS, name=self.name)

    def facts(self, key, keep):
        if not self.has(key := key.removeprefix(self.prefix)):
            return None
        content = self.wiki.head(key).content
        terms = [(f"label@{code}", t["value"]) for code, t in content["labels"].items()]
        values = [
            (name, statement["mainsnak"]["datavalue"]["value"])
            for name, statements in content["claims"].items()
            for statement in statements
            if keep.keeps_property(name)
        ]
        return sorted(
            [term for term in terms if term[0][-2:] in keep.languages]
            + [
                (self.prefix + n, v if isinstance(v, str) else self.prefix + v["id"])
                for n, v in values
            ]
        )


class Custom(Upstream):
    """A source of the user's own, as the Source protocol allows. It has ranks and repeats."""

    name = "custom"

    def __init__(self):
        super().__init__()
        self.readings = {
            key: Entity(key, [], [Statement("x", Value("string", "a"))]) for key in IDS
        }

    def say(self, reading):
        self.readings[reading.id] = reading
        self.changed.add((reading.id, None))

    def fetch(self, known):
        return (self.readings[key] for key in known)

    def load(self, kb):
        kb.load(source=self, ids=IDS)

    def facts(self, key, keep):
        reading = self.readings[key]
        return (
            sorted((f.property, f.value.text) for f in reading.facts)
            if isinstance(reading, Entity)
            else None
        )
