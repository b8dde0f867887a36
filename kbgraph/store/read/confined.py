"""Run a stranger's Cypher so that it can only read the graph, and only for a limited time.

The server refuses writes in a read transaction. But to it LOAD CSV, SHOW, TERMINATE and most
procedures are reads, and a plan does not show what a nested expression does. So we read the text.
"""

import re
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import wait
from typing import Any

from neo4j import exceptions

from kbgraph.errors import InputError, KbgraphError
from kbgraph.store.database import Database
from kbgraph.store.read.queries import plain, raise_refusal, unreadable
from kbgraph.store.waiting import in_thread

LONGEST_QUERY = 10_000
PROCEDURES = ("db.index.fulltext.queryNodes", "db.index.vector.queryNodes")

_ROWS_AT_ONCE = 20
_PIECE = re.compile(
    r"""(?P<text>'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")
      | (?P<name>(?:`[^`]*+`)++)
      | (?P<comment>//[^\r\n]*+|/\*.*?\*/)
      | (?P<unclear>['"`\\]|/\*|[^\w \t\r\n!-~])""",
    re.VERBOSE | re.DOTALL,
)
_OPENING = re.compile(r"\s*(MATCH|OPTIONAL|WITH|UNWIND|RETURN|CALL)\b", re.IGNORECASE)
# After a name and a dot it is a property, and after a colon a label or a value.
_KEYWORD = r"(?<![a-z_:$])(?<![a-z_]\.)({})(?![a-z_])"
_CLAUSE = re.compile(_KEYWORD.format("LOAD|SHOW|TERMINATE|USE"), re.IGNORECASE)
_PROCEDURE = re.compile(_KEYWORD.format("CALL") + r"\s*+(?![({])([\w.]*)(\s*\()?", re.IGNORECASE)
# A plugin's function has a dotted name, and may run Cypher or send its arguments anywhere.
_FUNCTION = re.compile(r"(?<![\w`])((?:[\w`]++\s*+\.\s*+)++[\w`]++|`)\s*+\(")
_BUILT_IN = re.compile(
    r"(date|time|datetime|localtime|localdatetime|duration|point|vector\.similarity)\.\w+"
)
_ONLY_READS = "This tool only reads the graph."


def confine(cypher: str) -> str:
    """The query less its comments, if all that it can do is read the graph."""
    if len(cypher) > LONGEST_QUERY:
        raise InputError(f"The query is over {LONGEST_QUERY:,} characters. Use parameters.")
    if re.search(r"\\[uU]", cypher):  # Cypher reads these as the characters, wherever they stand
        raise InputError("Write the character in place of a \\u escape, or use a parameter.")

    def blanked(piece: re.Match[str]) -> str:
        if piece["unclear"]:
            raise InputError(f"The query has a stray or unclosed {piece[0]!a}.")
        return "''" if piece["text"] else "`" if piece["name"] else " "

    code = _PIECE.sub(blanked, cypher)
    if found := _CLAUSE.search(code):
        raise InputError(
            f"{found[1].upper()} is refused. {_ONLY_READS} If it is a name, put it in backticks."
        )
    if not _OPENING.match(code):
        raise InputError(f"{_ONLY_READS} Begin with MATCH, WITH, UNWIND, CALL or RETURN.")
    if any(call[2] not in PROCEDURES or not call[3] for call in _PROCEDURE.finditer(code)):
        raise InputError(f"The only procedures allowed are {' and '.join(PROCEDURES)}.")
    for name in _FUNCTION.findall(code):
        if name not in PROCEDURES and not _BUILT_IN.fullmatch(name):
            raise InputError(f"{name[:60]}() is refused. Use Cypher's own functions.")
    return _PIECE.sub(lambda piece: " " if piece["comment"] else piece[0], cypher)


def run_confined(
    db: Database,
    cypher: str,
    parameters: Mapping[str, Any],
    seconds: float,
    take: Callable[[dict[str, Any]], bool],
) -> None:
    """Hand each row to `take`, until it wants no more."""
    cypher, overdue = confine(cypher), threading.Event()

    def run() -> None:
        with db.session(write=False, fetch_size=_ROWS_AT_ONCE) as session:
            transaction = session.begin_transaction(timeout=seconds)
            try:
                for record in transaction.run(cypher, dict(parameters)):
                    if overdue.is_set() or not take(plain(dict(record))):
                        break
            except exceptions.BrokenRecordError as error:
                raise unreadable(error.__cause__) from error
            finally:
                transaction.close()

    # The server looks at its timeouts only every few seconds.
    if not wait([running := in_thread(run)], seconds).done:
        overdue.set()
        raise InputError(f"The query took over {seconds:g} s. Start from an id, or add a LIMIT.")
    try:
        running.result()
    except KbgraphError as error:
        raise_refusal(error, f"The query writes, and is refused. {_ONLY_READS}")
