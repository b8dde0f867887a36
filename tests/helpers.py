import csv
import io
import json
from dataclasses import dataclass

import msgspec

from kbgraph.store.migrations import clear


def cypher(kb, text, /, **parameters):
    """Run Cypher as a user with a driver of their own would, and give the rows as tuples."""
    with kb.db.session() as session:
        return [tuple(record) for record in session.run(text, parameters)]


def empty(kb):
    clear(kb.db)
    cypher(kb, "MATCH (lease:KbgraphLease) DELETE lease")


def write_table(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("entity", "attribute", "value"), *rows])
    return path


def typed(kind, result):
    """The result, once it is seen to have just the keys and types that `kind` promises."""
    assert result and msgspec.convert(result, kind) == result
    return result


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def rows(self):
        """The output of a command that was given `--format json`."""
        return json.loads(self.out)


class Cli:
    def __init__(self, capsys):
        self.capsys = capsys

    def __call__(self, *arguments):
        from kbgraph.cli.app import main

        self.capsys.readouterr()
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            return Outcome(stop.code or 0, *self.capsys.readouterr())
        raise AssertionError("main() always exits")


def exported(kb, name=None):
    """The rows of `export --format csv`, sorted, without the header."""
    file = io.StringIO(newline="")
    kb.export(file, name=name)
    file.seek(0)
    return sorted(map(tuple, list(csv.reader(file))[1:]))


def picture(kb):
    """Every held entity with its edges and leaves, less the bookkeeping of checks and runs."""
    return sorted(
        cypher(
            kb,
            """
            MATCH (e:Tracked)
            OPTIONAL MATCH (e)-[r:ATTRIBUTE|DEPRECATED_ATTRIBUTE|SUPPRESSED_ATTRIBUTE]->(t)
            RETURN e.id, e.label, e.description, e.aliases, e.terms, type(r), r.property, r.name,
                   r.rank, r.best, r.statement_id, r.qualifiers, r.origin, t.id, t.kind, t.text,
                   t.number, t:Value
            """,
        ),
        key=repr,
    )
