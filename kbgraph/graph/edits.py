"""An edit is a value: a dry run prints it, sync applies it, history stores it, undo inverts it."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

import msgspec

from kbgraph.graph.entities import Statement
from kbgraph.graph.values import Value


class Edit(msgspec.Struct, frozen=True, array_like=True):
    """Add, remove or replace one statement or term."""

    old: Statement | None
    new: Statement | None

    @property
    def operation(self) -> Literal["add", "remove", "replace"]:
        return "add" if self.old is None else "remove" if self.new is None else "replace"

    @property
    def attribute(self) -> str:
        statement = self.new or self.old
        assert statement is not None
        return statement.property

    @property
    def relinks(self) -> bool:
        """Whether it only makes a link of a text, or a text of a link."""
        return bool(self.old and self.new and compared(self.old) == compared(self.new))

    def inverse(self) -> "Edit":
        return Edit(self.new, self.old)


def compared(statement: Statement) -> Statement:
    """The statement as its source wrote it: a cell is the same whether or not it is a link."""
    if statement.value.kind != "entity":
        return statement
    return msgspec.structs.replace(statement, value=Value("text", statement.value.text))


def apply_edits(
    statements: Iterable[Statement], edits: Iterable[Edit]
) -> tuple[list[Statement], list[Edit]]:
    """Give the edited statements, and the edits whose old statement was not there."""
    edits = list(edits)
    leaving = Counter(compared(edit.old) for edit in edits if edit.old)
    kept = []
    for statement in statements:
        if leaving[key := compared(statement)]:
            leaving[key] -= 1
        else:
            kept.append(statement)
    misfits = [edit for edit in edits if edit.old and leaving[compared(edit.old)]]
    return kept + [edit.new for edit in edits if edit.new], misfits
