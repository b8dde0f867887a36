"""The Cypher and schema files that ship with the package."""

from functools import cache
from pathlib import Path

# The wheel holds them inside the package; a checkout, beside it.
_PACKAGE = Path(__file__).parents[1]
_ROOT = _PACKAGE if (_PACKAGE / "cypher").is_dir() else _PACKAGE.parent

CYPHER = _ROOT / "cypher"
SCHEMA = _ROOT / "schema"


@cache
def statement(name: str) -> str:
    return (CYPHER / f"{name}.cypher").read_text(encoding="utf-8")
