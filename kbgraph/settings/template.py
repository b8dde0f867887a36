"""A commented kbgraph.toml, written from the settings' own descriptions and defaults."""

import json
from collections.abc import Iterator
from typing import NamedTuple, get_args

from msgspec import NODEFAULT, Meta, structs

from kbgraph.settings import Settings
from kbgraph.settings.sources import NamedSourceSettings


class Setting(NamedTuple):
    name: str
    value: str  # its default or else an example, as TOML
    description: str


NAMED_SOURCE = "sources.NAME"


def sections() -> Iterator[tuple[str, str, list[Setting]]]:
    """Each section's name, summary and settings."""
    kinds = {f.name: f.type for f in structs.fields(Settings) if f.name != "sources"}
    for name, kind in (kinds | {NAMED_SOURCE: NamedSourceSettings}).items():
        yield name, str(kind.__doc__), list(map(_setting, structs.fields(kind)))


def template() -> str:
    lines = ["# kbgraph's settings, each at its default. To change one, take the # off its line."]
    for name, summary, settings in sections():
        if name == NAMED_SOURCE:
            lines += ["", f"## {summary}", "## These are examples.", f"## [{name}]"]
            lines += [f"## {s.name} = {s.value}  # {s.description}" for s in settings]
            continue
        lines += ["", f"## {summary}", f"[{name}]"]
        for setting in settings:
            lines += ["", f"## {setting.description}", f"# {setting.name} = {setting.value}"]
    return "\n".join(lines) + "\n"


def _setting(field: structs.FieldInfo) -> Setting:
    meta = next(meta for meta in get_args(field.type) if isinstance(meta, Meta))
    value = meta.examples[0] if meta.examples else field.default
    value = field.default_factory() if value is NODEFAULT else value
    return Setting(field.name, json.dumps(value), str(meta.description))
