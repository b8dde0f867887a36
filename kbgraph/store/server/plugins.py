"""The server's plugins: APOC, of which only a part is allowed, and the user's own jars."""

import filecmp
import shutil
import string
from pathlib import Path
from zipfile import is_zipfile

from kbgraph.disk import replacing
from kbgraph.errors import InputError

FOLDER = "plugins"

# None of these writes, or takes a file, an address or Cypher. `apoc.meta.data.of` and
# `apoc.meta.graph.of` run Cypher, and `apoc.convert.setJsonProperty` writes.
APOC_ALLOWED = (
    "apoc.meta.cypher.*", "apoc.meta.data", "apoc.meta.graph", "apoc.meta.graphSample",
    "apoc.meta.nodes.count", "apoc.meta.nodeTypeProperties", "apoc.meta.relTypeProperties",
    "apoc.meta.schema", "apoc.meta.stats", "apoc.meta.subGraph",
    "apoc.text.*", "apoc.coll.*", "apoc.map.*", "apoc.path.*", "apoc.paths.*",
    "apoc.convert.from*", "apoc.convert.get*", "apoc.convert.to*", "apoc.version",
    # For the enhanced schema of LangChain and neo4j-graphrag.
    "apoc.any.property", "apoc.schema.nodes", "apoc.schema.properties.distinct",
)  # fmt: skip

_OUR_APOC = "kbgraph-apoc.jar"
_APOC = "apoc."


def allowed() -> list[str]:
    """Neo4j has one list for all plugins and no way to deny, so this spells out "not APOC"."""
    others = [
        f"{_APOC[:length]}{character}*"
        for length, apocs in enumerate(_APOC)
        for character in string.ascii_letters + string.digits + "_."
        if character != apocs
    ]
    return [*APOC_ALLOWED, *others]


def is_apoc(jar: Path) -> bool:
    return jar.name == "apoc.jar" or jar.match("apoc-*core*.jar")


def jars(folder: Path) -> list[Path]:
    return sorted((folder / FOLDER).glob("*.jar"))


def install(folder: Path, apoc: Path) -> None:
    """Put APOC among the user's jars, unless they have one: Neo4j does not start with two."""
    ours = folder / FOLDER / _OUR_APOC
    ours.parent.mkdir(exist_ok=True)
    if any(map(is_apoc, jars(folder))):
        ours.unlink(missing_ok=True)
    elif not (ours.exists() and filecmp.cmp(apoc, ours)):
        with replacing(ours) as draft:
            shutil.copyfile(apoc, draft)
    for jar in jars(folder):
        if not is_zipfile(jar):
            raise InputError(f"The plugin {jar} is not a whole jar. Replace it, or remove it.")
