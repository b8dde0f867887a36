"""Write the reference pages from the code: python -m docs.generate"""

from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import Any

import typer.main

from kbgraph.cli.app import app
from kbgraph.settings.template import NAMED_SOURCE, sections
from kbgraph.store.read.queries import saved_queries

NOTICE = "<!-- Written by `make docs`. -->"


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
        "`--home DIR` or `KBGRAPH_HOME`, given before the command, names the folder with "
        "`kbgraph.toml`, the private server and the models. Results go to stdout and "
        "progress to stderr. `--install-completion` sets up the shell."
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
    yield "`kbgraph init` writes these to `kbgraph.toml` in the home folder."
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


def pages() -> dict[Path, str]:
    writers = {"commands": commands_page, "settings": settings_page, "queries": queries_page}
    return {
        Path(__file__).with_name(f"{name}.md"): "\n\n".join([NOTICE, *write()]) + "\n"
        for name, write in writers.items()
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
