"""A commented kbgraph.toml, written from the settings' own descriptions and defaults."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple, get_args

from msgspec import Meta, structs

from kbgraph.settings import Settings


class Setting(NamedTuple):
    name: str
    default: str  # as TOML
    description: str


def sections() -> Iterator[tuple[str, str, list[Setting]]]:
    """Each section's name, summary and settings."""
    for section in structs.fields(Settings):
        settings = [
            Setting(field.name, json.dumps(field.default), _description(field.type))
            for field in structs.fields(section.type)
        ]
        yield section.name, str(section.type.__doc__), settings


def template() -> str:
    lines = ["# kbgraph's settings, each at its default. To change one, take the # off its line."]
    for name, summary, settings in sections():
        lines += ["", f"## {summary}", f"[{name}]"]
        for setting in settings:
            lines += ["", f"## {setting.description}", f"# {setting.name} = {setting.default}"]
    return "\n".join(lines) + "\n"


def _description(annotation: Any) -> str:
    return next(str(meta.description) for meta in get_args(annotation) if isinstance(meta, Meta))
