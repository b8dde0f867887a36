"""Run a saved query, or Cypher that the user wrote."""

import json
import logging
import re
import shlex
from collections.abc import Generator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any, NoReturn

from neo4j import exceptions, graph, spatial, time

from kbgraph.errors import InputError, KbgraphError
from kbgraph.graph.derived.names import OUR_LABELS, OUR_TYPES
from kbgraph.store.database import Database
from kbgraph.store.failures import Unreachable, first_line
from kbgraph.store.learned.vectors import VECTOR_KEY
from kbgraph.store.resources import CYPHER

# A file has a value in the place of each parameter, as in `LIMIT 25 /* $limit */`, so that it runs
# as it is. Browser shows no rows for a paste that begins with `:param`.
_PARAMETER = re.compile(
    r'(?P<value>"[^"\n]*"|\d+) /\* \$(?P<name>\w+)(?P<example>, for example)? \*/'
)
_EXPLAIN = "EXPLAIN /* kbgraph */ "
_NO_SUCH_NAME = ("01N50", "01N51")  # of a label, and of a relationship type
_QUOTED = re.compile(r"`([^`]+)`")


@dataclass(frozen=True)
class SavedQuery:
    name: str
    text: str

    @property
    def cypher(self) -> str:
        return _PARAMETER.sub(r"$\g<name>", self.text)

    @property
    def summary(self) -> str:
        return first_line(self.text).removeprefix("// ")

    @property
    def examples(self) -> dict[str, Any]:
        """A value for each parameter: its default, or an example where it has none."""
        return {name: json.loads(value) for value, name, _ in _PARAMETER.findall(self.text)}

    def bind(self, given: Mapping[str, Any]) -> dict[str, Any]:
        examples = self.examples
        if unknown := given.keys() - examples.keys():
            known = ", ".join(examples) or "none"
            raise InputError(f"{self.name} has no parameter {min(unknown)!r}. It takes: {known}.")
        for _, name, required in _PARAMETER.findall(self.text):
            if required and name not in given:
                example = shlex.quote(str(examples[name]))
                raise InputError(f"{self.name} needs a value, like --param {name}={example}")
        # On a command line an id of digits looks like a number.
        return examples | {
            name: str(value) if isinstance(examples[name], str) else value
            for name, value in given.items()
        }


def saved_queries() -> dict[str, SavedQuery]:
    files = sorted((CYPHER / "saved").glob("*.cypher"))
    return {file.stem: SavedQuery(file.stem, file.read_text(encoding="utf-8")) for file in files}


def run_query(
    db: Database, cypher: str, parameters: Mapping[str, Any], *, write: bool
) -> Generator[dict[str, Any], None, None]:
    """Stream the rows. The server itself refuses a write in read mode."""
    try:
        with closing(db.stream(cypher, parameters, write=write)) as records:
            for record in records:
                yield dict(zip(record.keys(), map(plain, record), strict=True))
    except exceptions.BrokenRecordError as error:
        raise unreadable(error.__cause__) from error
    except KbgraphError as error:
        raise_refusal(error, "This query writes. Add --write if that is meant.")
    if write:
        db.write("write/tokens", names=True)


def raise_refusal(error: KbgraphError, if_it_writes: str) -> NoReturn:
    """As bad input, where it is the query that is at fault."""
    cause = error.__cause__
    if isinstance(error, Unreachable) or not isinstance(cause, exceptions.ClientError):
        raise error
    if cause.code == "Neo.ClientError.Statement.AccessMode":
        raise InputError(if_it_writes) from cause
    raise InputError(f"Neo4j refused the query: {first_line(cause.message)}") from cause


def unknown_names(db: Database, cypher: str, parameters: Mapping[str, Any]) -> list[str]:
    """The labels and types in a query that the graph has never had, as its planner finds them."""
    # The driver would log each notification raw, with the query.
    logging.getLogger("neo4j.notifications").addFilter(_is_not_ours)
    options = {"notifications_min_severity": "WARNING"}
    with suppress(KbgraphError), db.session(write=False, **options) as session:
        statuses = session.run(_EXPLAIN + cypher, dict(parameters)).consume().gql_status_objects
        said = [s.status_description for s in statuses if s.gql_status in _NO_SUCH_NAME]
        names = {name for text in said for name in _QUOTED.findall(text)[:1]}
        return sorted(names - OUR_LABELS - OUR_TYPES)
    return []


def _is_not_ours(record: logging.LogRecord) -> bool:
    return _EXPLAIN not in record.getMessage()


def plain(value: Any) -> Any:
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, time.Date | time.DateTime | time.Time):
        return value.to_native()
    if isinstance(value, time.Duration):
        return value.iso_format()
    if isinstance(value, spatial.Point):
        return f"Point({' '.join(map(str, value))})"
    if isinstance(value, graph.Path):
        return [plain(node) for node in value.nodes]
    if isinstance(value, Mapping):  # nodes and relationships too, less a vector's 384 numbers
        return {key: plain(item) for key, item in value.items() if key != VECTOR_KEY}
    if error := getattr(value, "error", None):  # the driver's stand-in, within a map or a node
        raise unreadable(error)
    return [plain(item) for item in value] if isinstance(value, list) else value


def unreadable(cause: object) -> InputError:
    return InputError(
        f"Python cannot hold a value of the result ({first_line(cause)}). "
        "Dates must lie in the years 1 to 9999; return any other as toString(value)."
    )
