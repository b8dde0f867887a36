"""Write the reference pages from the code: python -m docs.generate"""

import ast
import inspect
import re
from collections import Counter
from collections.abc import Iterator
from enum import EnumType
from pathlib import Path
from typing import Any, get_args, get_type_hints, is_typeddict

import typer.main

import kbgraph
from kbgraph.cli.app import app
from kbgraph.graph.entities import Rank
from kbgraph.graph.sources import FileFormat, TableShape
from kbgraph.graph.values import ValueKind
from kbgraph.settings.run import LogShape
from kbgraph.settings.template import NAMED_SOURCE, sections
from kbgraph.store.read.queries import saved_queries

NOTICE = "<!-- Written by `make docs`. -->"
CHOICES = {
    "FileFormat": FileFormat,
    "LogShape": LogShape,
    "Rank": Rank,
    "TableShape": TableShape,
    "ValueKind": ValueKind,
}
SIGNATURE_WIDTH = 80
COMMON = 3  # an option that this many commands share is described once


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
    parameters = {
        name: [_parameter(p, command) for p in command.params] for name, command in commands()
    }
    uses = Counter(row for rows in parameters.values() for row in rows if row[0].startswith("`-"))
    common = [row for row, count in uses.items() if count >= COMMON]
    yield from ("## Common options", table(("Option", "Meaning"), common))
    for name, command in commands():
        yield from (f"## {name}", command.help)
        yield "\n".join(
            f"    {example.strip()}" for example in command.epilog.split("Example:")[1:]
        )
        if own := [row for row in parameters[name] if row not in common]:
            yield table(("Parameter", "Meaning"), own)
        if shared := [row[0] for row in parameters[name] if row in common]:
            yield f"[Common options](#common-options): {', '.join(shared)}."


def _choices(hint: Any) -> list[str]:
    if isinstance(hint, str):
        return [hint]
    parts = hint if isinstance(hint, EnumType) else get_args(hint)
    return [choice for part in parts for choice in _choices(part)]


def _parameter(parameter: Any, command: Any) -> tuple[str, str]:
    is_option = parameter.opts[0].startswith("-")
    names = (
        ", ".join(parameter.opts + parameter.secondary_opts)
        if is_option
        else parameter.name.upper()
    )
    choices = ", ".join(_choices(get_type_hints(command.callback)[parameter.name]))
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
    yield "<!-- fmt:off -->"  # the blocks list members, and are not code for ruff to format
    yield "# API reference"
    yield (
        "Import these classes from `kbgraph`. [The Python API](api.md) has examples. "
        "In signatures, `Row` is a dict by column name, `When` is a date, a datetime or ISO text, "
        "`Address` is a path, several paths, a web address or a [`Source`](#source), and "
        "`Reading` is an [`Entity`](#entity), an [`Unchanged`](#unchanged) or a [`Gone`](#gone)."
    )
    yield from ("## KnowledgeBase", inspect.getdoc(kbgraph.KnowledgeBase))
    for node in _methods(kbgraph.KnowledgeBase):
        signature = _signature(node).replace("__init__", "KnowledgeBase")
        if node.name != "__init__":
            yield f"### kb.{node.name}"
        yield from (_code([signature]), ast.get_docstring(node))
        returned = re.findall(r"\w+", signature.partition(" -> ")[2])
        if links := [f"[`{name}`](#{name.lower()})" for name in returned if name in classes]:
            yield f"See {' and '.join(links)}."
    yield from ("## Rows", "Each row is a plain dict with these keys.")
    for name, kind in rows.items():
        yield from (f"### {name}", inspect.getdoc(kind), ", ".join(f"`{f}`" for f in _fields(kind)))
    yield "## Other types"
    for name, kind in classes.items():
        if name not in errors | rows:
            yield from (f"### {name}", inspect.getdoc(kind))
            if members := [*_fields(kind), *_documented_methods(kind)]:
                yield _code(members)
    yield from ("## Choices", "These names in signatures stand for one of a few texts.")
    yield table(
        ("Name", "One of"),
        [
            (f"`{name}`", ", ".join(f"`{text}`" for text in get_args(kind)))
            for name, kind in CHOICES.items()
        ],
    )
    yield "## Errors"
    yield table(
        ("Error", "Raised when", "Exit code"),
        [(f"`{name}`", inspect.getdoc(kind), str(kind.exit_code)) for name, kind in errors.items()],
    )


def _code(lines: list[str]) -> str:
    return "\n".join(["```python", *lines, "```"])


def _body(kind: type) -> list[ast.stmt]:
    """From the source, which has the types as they are written, and not as they are evaluated."""
    return ast.parse(inspect.getsource(kind)).body[0].body


def _fields(kind: type) -> Iterator[str]:
    """Each field, also of our own base classes, with the comments above and beside it."""
    for base in (base for base in reversed(kind.__mro__) if base.__module__.startswith("kbgraph.")):
        lines = inspect.getsource(base).splitlines()
        for node in (node for node in _body(base) if isinstance(node, ast.AnnAssign)):
            first = node.lineno - 1
            while lines[first - 1].lstrip().startswith("#"):
                first -= 1
            comment = " ".join(re.findall("# (.*)", "\n".join(lines[first : node.end_lineno])))
            yield re.sub(r" = field\(.*", "", ast.unparse(node)) + (comment and f"  # {comment}")


def _methods(kind: type) -> Iterator[ast.FunctionDef]:
    for node in _body(kind):
        is_public = isinstance(node, ast.FunctionDef) and re.match(r"[a-z]|__init__", node.name)
        if is_public and f"{node.name}.setter" not in _decorators(node):
            yield node


def _documented_methods(kind: type) -> Iterator[str]:
    for node in _methods(kind):
        if node.name != "__init__" and "cached_property" not in _decorators(node):
            yield _signature(node)
            yield from (
                f"    # {line}" for line in (ast.get_docstring(node) or "").splitlines() if line
            )


def _decorators(node: ast.FunctionDef) -> set[str]:
    return set(map(ast.unparse, node.decorator_list))


def _signature(node: ast.FunctionDef) -> str:
    returns = ast.unparse(node.returns)
    if "property" in _decorators(node):
        return f"{node.name}: {returns}"
    arguments = ast.unparse(node.args).removeprefix("self").removeprefix(", ").replace("=", " = ")
    if len(node.name + arguments) > SIGNATURE_WIDTH:
        arguments = "\n    " + re.sub(r", (?=\*|\w+:)", ",\n    ", arguments) + ",\n"
    return f"{node.name}({arguments})" + ("" if node.name == "__init__" else f" -> {returns}")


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
