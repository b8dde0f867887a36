"""Write the reference pages from the code: python -m docs.generate"""

import ast
import inspect
import re
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import Any, is_typeddict

import typer.main

import kbgraph
from kbgraph.cli.app import app
from kbgraph.settings.template import NAMED_SOURCE, sections
from kbgraph.store.read.queries import saved_queries

NOTICE = "<!-- Written by `make docs`. -->"
SIGNATURE_WIDTH = 80


def commands(command: Any = None, path: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
    command = command or typer.main.get_command(app)
    if not hasattr(command, "commands"):
        yield " ".join(path), command
    for name, child in getattr(command, "commands", {}).items():
        yield from commands(child, (*path, name))


def table(header: tuple[str, ...], rows: list[tuple[str, ...]]) -> str:
    lines = [header, ("---",) * len(header), *rows]
    return "\n".join(
        f"| {' | '.join(cell.replace('|', '&#124;') for cell in line)} |" for line in lines
    )


def commands_page() -> Iterator[str]:
    yield "# Commands"
    yield (
        "[Concepts](concepts.md) defines the words used here. To use another home folder, set "
        "`KBGRAPH_HOME`, or put `--home DIR` before the command. Results go to stdout, and "
        "progress to stderr. `kbgraph --install-completion` sets up tab completion."
    )
    codes = ("done", "failed", "bad input or usage", "stopped early, with its work kept")
    yield table(("Exit code", "Meaning"), [(str(code), text) for code, text in enumerate(codes)])
    for name, command in commands():
        yield from (f"## {name}", command.help)
        yield "\n".join(
            f"    {example.strip()}" for example in command.epilog.split("Example:")[1:]
        )
        if rows := [_parameter(parameter) for parameter in command.params]:
            yield table(("Parameter", "Meaning"), rows)


def _parameter(parameter: Any) -> tuple[str, str]:
    is_option = parameter.opts[0].startswith("-")
    names = (
        ", ".join(parameter.opts + parameter.secondary_opts)
        if is_option
        else parameter.name.upper()
    )
    choices = isinstance(parameter.default, Enum) and ", ".join(type(parameter.default))
    default = f"Default: {parameter.default}." if parameter.default not in (None, False, "") else ""
    return f"`{names}`", " ".join(
        filter(None, (parameter.help, choices and f"One of {choices}.", default))
    )


def settings_page() -> Iterator[str]:
    yield "# Settings"
    yield (
        "Settings are in `kbgraph.toml` in the [home folder](concepts.md), and are all optional. "
        "`kbgraph init` writes that file with a comment for each."
    )
    for name, summary, settings in sections():
        yield from (f"## [{name}]", summary)
        rows = [(f"`{s.name}`", f"`{s.value}`", s.description) for s in settings]
        yield table(("Setting", "Example" if name == NAMED_SOURCE else "Default", "Meaning"), rows)


def queries_page() -> Iterator[str]:
    yield "# Saved queries"
    yield (
        "Run one with `kbgraph query NAME --param limit=10`. In Neo4j Browser, paste its file "
        "from [cypher/saved/](../cypher/saved), and change the values that are marked like "
        "`25 /* $limit */`. The [cookbook](cookbook.md) shows how to write your own."
    )
    rows = [(f"`{q.name}`", q.summary, ", ".join(q.examples)) for q in saved_queries().values()]
    yield table(("Name", "Gives", "Parameters"), rows)


def public_classes() -> dict[str, type]:
    exported = {name: getattr(kbgraph, name) for name in kbgraph.__all__}
    return {name: kind for name, kind in exported.items() if inspect.isclass(kind)}


def reference_page() -> Iterator[str]:
    classes = public_classes()
    del classes["KnowledgeBase"]
    errors = {name: kind for name, kind in classes.items() if issubclass(kind, Exception)}
    rows = {name: kind for name, kind in classes.items() if is_typeddict(kind)}
    yield "# API reference"
    yield (
        "Import these classes from `kbgraph`. [The Python API](api.md) has examples. "
        "In signatures, `Row` is a dict by column name, `When` is a date, a datetime or ISO text, "
        "and `Address` is a path, several paths, a web address or a [`Source`](#source)."
    )
    yield from ("## KnowledgeBase", _doc(kbgraph.KnowledgeBase))
    for node in _methods(kbgraph.KnowledgeBase):
        signature = _signature(node).replace("__init__", "KnowledgeBase")
        if node.name != "__init__":
            yield f"### {node.name}"
        yield from (f"```python\n{signature}\n```", ast.get_docstring(node) or "")
        returned = re.findall(r"\w+", signature.partition(" -> ")[2])
        if links := [f"[`{name}`](#{name.lower()})" for name in returned if name in classes]:
            yield f"See {' and '.join(links)}."
    yield from ("## Rows", "Each row is a plain dict with these keys.")
    for name, kind in rows.items():
        yield from (f"### {name}", _doc(kind), ", ".join(f"`{f}`" for f, _ in _fields(kind)))
    yield "## Other types"
    for name, kind in classes.items():
        if name not in errors | rows:
            yield from (f"### {name}", _doc(kind), _members(kind))
    yield "## Errors"
    yield table(
        ("Error", "Raised when", "Exit code"),
        [(f"`{name}`", _doc(kind), str(kind.exit_code)) for name, kind in errors.items()],
    )


def _doc(kind: type) -> str:
    return inspect.cleandoc(kind.__doc__)


def _members(kind: type) -> str:
    if kind is kbgraph.Settings:
        return "It has a field for each section of the [settings](settings.md)."
    rows = [(f"`{field}`", comment) for field, comment in _fields(kind)]
    for node in _methods(kind):
        if node.name != "__init__" and (doc := ast.get_docstring(node)):
            rows.append((f"`{_signature(node)}`", " ".join(doc.split())))
    return table(("Member", "Meaning"), rows)


def _definitions(kind: type) -> Iterator[tuple[ast.stmt, list[str]]]:
    """Each statement in the bodies of a class and of our bases of it, with that body's lines.

    The source is read since it has the fields' comments, and the types as they are written.
    """
    for base in reversed(kind.__mro__):
        if base.__module__.startswith("kbgraph."):
            source = inspect.getsource(base)
            yield from ((node, source.splitlines()) for node in ast.parse(source).body[0].body)


def _fields(kind: type) -> Iterator[tuple[str, str]]:
    """Each field as it is declared, with the comments above and beside it."""
    for node, lines in _definitions(kind):
        if isinstance(node, ast.AnnAssign):
            first = node.lineno - 1
            while lines[first - 1].lstrip().startswith("#"):
                first -= 1
            comments = re.findall(r"# (.*)", "\n".join(lines[first : node.end_lineno]))
            yield ast.unparse(node).partition(" = ")[0], " ".join(comments)


def _methods(kind: type) -> Iterator[ast.FunctionDef]:
    for node, _ in _definitions(kind):
        is_public = isinstance(node, ast.FunctionDef) and re.match(r"[a-z]|__init__", node.name)
        if is_public and not _decorators(node) & {"cached_property", f"{node.name}.setter"}:
            yield node


def _decorators(node: ast.FunctionDef) -> set[str]:
    return set(map(ast.unparse, node.decorator_list))


def _signature(node: ast.FunctionDef) -> str:
    returns = ast.unparse(node.returns)
    if "property" in _decorators(node):
        return f"{node.name}: {returns}"
    arguments = ast.unparse(node.args).removeprefix("self").removeprefix(", ")
    head = f"{node.name}({arguments})"
    if len(head) > SIGNATURE_WIDTH:
        head = f"{node.name}(\n    " + re.sub(r", (?=\*|\w+:)", ",\n    ", arguments) + ",\n)"
    return head if node.name == "__init__" else f"{head} -> {returns}"


def pages() -> dict[Path, str]:
    writers = {
        "commands": commands_page,
        "settings": settings_page,
        "queries": queries_page,
        "reference": reference_page,
    }
    return {
        Path(__file__).with_name(f"{name}.md"): "\n\n".join([NOTICE, *write()]) + "\n"
        for name, write in writers.items()
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
