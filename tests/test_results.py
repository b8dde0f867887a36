"""The public API says what it gives, and gives that."""

import inspect
import re

import kbgraph
from kbgraph import KnowledgeBase
from tests.helpers import typed

PUBLIC = {name: each for name, each in vars(KnowledgeBase).items() if not name.startswith("_")}


def test_each_method_has_a_docstring_and_a_result_that_can_be_imported():
    assert [name for name, each in PUBLIC.items() if not each.__doc__] == []
    results = (each.__annotations__["return"] for each in PUBLIC.values() if callable(each))
    names = {name for result in results for name in re.findall(r"\b[A-Z]\w+", result)}
    foreign = {"None", "Iterator", "Generator", "Self", "Path", "Data", "DataFrame", "Subgraph"}
    for name in names - foreign - {"Row"}:
        kind = getattr(kbgraph, name)
        assert inspect.getdoc(kind) and not kind.__doc__.startswith(f"{name}("), name


def test_rows_are_of_the_promised_types(kb, table, tmp_path):
    def call(name, *arguments, **options):
        result = getattr(kb, name)(*arguments, **options)
        promised = PUBLIC[name].__annotations__["return"].replace("Iterator", "list")
        kind = eval(promised, vars(kbgraph.results))
        typed(kind, list(result) if promised.startswith("list") else result)

    def day(colour):
        return table(("Q1", "label", "Norvia"), ("Q1", "colour", colour), ("Q1", "P1", "Q2"))

    (log := tmp_path / "log.txt").write_text("Norvia\n")
    call("status")
    kb.load(day("red"), ids=["Q1"], as_of="2026-01-01")
    kb.sync(day("blue"), as_of="2026-02-01")
    for name in ("sets", "label", "score", "saved_queries", "db_status", "changes"):
        call(name)
    for name in ("show", "history", "explain"):
        call(name, "Q1")
    call("status", max_age="1d")
    call("link", log, untracked=True)
    call("link_text", "Norvia")
    call("pin", "Q1", "colour", "green")
    call("unpin", "Q1", "colour")
    call("suppress", "Q1", "colour")
    call("undo")
    call("embed", drop=True)
    call("untrack", "Q1")
