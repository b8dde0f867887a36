"""Choose entities from a dump, by claim and by ids: from the file to the parsed entities."""

import json
import shlex
import shutil
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.dump import write_dump
from benchmarks.harness import Bench, Result
from benchmarks.released import NAME, released
from kbgraph.sources.dumps import DumpContents
from kbgraph.sources.options import ReadOptions

ENTITIES = 10_000
TOOL, VERSION = "wikibase-dump-filter", "6.1.1"
UNPACKERS = {"json": "cat", "json.gz": "gzip -dc", "json.bz2": "bzip2 -dc"}

_AS_RELEASED = """sorted(entity.id for entity in
    __import__("importlib").import_module("kbgraph.sources.dumps").DumpContents(
        [Path(path)], sys.modules["kbgraph.sources.options"].ReadOptions(**options)))"""


def run(bench: Bench) -> list[Result]:
    tool, results = _install_tool(bench.folder), []
    rare = "P31=Q515" if bench.data else "P31=Q6"
    with released() as old:
        for extension, unpacker in UNPACKERS.items():
            path = bench.folder / f"filtered.{extension}"
            ids = write_dump(path, bench.data, ENTITIES)
            choices = {rare: {"claims": [rare]}, "ids": {"ids": ids[::100]}}
            if extension == "json":
                choices["P31=Q5"] = {"claims": ["P31=Q5"]}
            for choice, options in choices.items():
                works: dict[str, Callable[[], list[str]]] = {
                    "kbgraph": partial(_filter, path, options),
                    NAME: partial(old, _AS_RELEASED, path=path, options=options),
                }
                # The tool has no filter by ids.
                if tool and choice != "ids" and shutil.which(unpacker.split()[0]):
                    works |= _pipelines(f"{unpacker} {shlex.quote(str(path))}", tool, choice)
                target = 3.0 if extension == "json" else 1.0
                results.append(_race(bench, f"filter {extension} by {choice}", target, works))
            path.unlink()
    if not tool:
        results[0].notes.append(f"{TOOL} was not run: npm is missing, or could not install it")
    return results


def _race(bench: Bench, stage: str, target: float, works: dict) -> Result:
    timings = bench.race(works, lambda: None, lambda: None)
    ours = timings.pop("kbgraph")
    assert ours.value and all(other.value == ours.value for other in timings.values())
    peers = {NAME: timings.pop(NAME)}
    notes = [f"{len(ours.value):,} of {ENTITIES:,} entities"]
    notes += [
        f"{name}: {timing.median:.3f} s, {timing.median / ours.median:.2f} times ours"
        for name, timing in timings.items()
    ]
    return Result(stage, target, ours, peers, notes)


def _filter(path: Path, options: dict) -> list[str]:
    with DumpContents([path], ReadOptions(**options)) as contents:
        return sorted(entity.id for entity in contents)


def _install_tool(folder: Path) -> Path | None:
    if not shutil.which("npm"):
        return None
    command = ["npm", "install", "--ignore-scripts", "--prefix", folder, f"{TOOL}@{VERSION}"]
    is_installed = subprocess.run(command, capture_output=True).returncode == 0
    return folder / "node_modules" / ".bin" / TOOL if is_installed else None


def _pipelines(unpack: str, tool: Path, claim: str) -> dict[str, Callable[[], list[str]]]:
    """With and without the prefilter that the tool's docs advise. It writes only the ids."""
    choose = f"{shlex.quote(str(tool))} --quiet --keep id --claim {claim.replace('=', ':')}"
    # Each link in the dump has a number, but the older ones have no id.
    grep = f"""LC_ALL=C grep '"numeric-id":{claim.partition("=Q")[2]}[,}}]'"""

    def chosen(*commands: str) -> list[str]:
        output = subprocess.check_output(" | ".join(commands), shell=True)
        return sorted(json.loads(line)["id"] for line in output.splitlines())

    return {
        TOOL: partial(chosen, unpack, choose),
        f"grep, then {TOOL}": partial(chosen, unpack, grep, choose),
    }
