"""Read each form of table, RDF and log at one size and at ten times that.

On Linux: python -m benchmarks.forms [ENTITIES [FORM...]]
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import psutil
from pyoxigraph import RdfFormat, parse, serialize

from kbgraph import sources
from kbgraph.demand.logs.fields import LogOptions
from kbgraph.demand.logs.files import QueryLog
from kbgraph.sources.formats import read_files
from kbgraph.sources.options import ReadOptions
from kbgraph.tuning import bulk_work, own_process
from tests.demand.test_log_shapes import SERVERS, server_log
from tests.sources.forms import FORMS, write_form

RDF = ("rdf.nt", "rdf.nq", "rdf.ttl", "rdf.trig", "rdf.n3", "rdf.rdf", "rdf.jsonld")
LOGS = ("iis", "alb", "caddy", "events")


def write(folder: Path, form: str, count: int) -> Path:
    if form in FORMS:
        entities = {
            f"Q{n}": {"label": [f"town {n}"], "P17": [f"Q{n % 200 + 1}"], "P1082": [str(n * 7)]}
            for n in range(1, count + 1)
        }
        return write_form(folder, form, entities)
    if form in RDF:
        towns = (
            f'<{n}> rdfs:label "town {n}"; <in> <{n % 200}>; <size> {n}.' for n in range(count)
        )
        turtle = "PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>" + "\n".join(towns)
        serialize(parse(turtle, RdfFormat.TURTLE, base_iri="http://kb.example/"), folder / form)
        return folder / form
    path = folder / f"{form}.log"
    if form == "events":
        path.write_text(json.dumps([{"q": f"town {n}", "ts": 1.8e9 + n} for n in range(count)]))
    else:
        path.write_text(server_log(SERVERS[form]) * (count // 4))
    return path


def measure(path: Path) -> None:
    """In a process of its own, so that its peak of memory is this file's."""
    _ = sources.rows.workbook, sources.rdf.RdfContents  # imported before the clock starts
    start, held = time.process_time(), psutil.Process().memory_info().rss
    with own_process(), bulk_work():
        if path.suffix == ".log":
            count = sum(1 for _ in QueryLog(path, LogOptions()).entries())
        else:
            with read_files([path], ReadOptions()) as contents:
                count = sum(1 for _ in contents)
    seconds = time.process_time() - start
    status = Path("/proc/self/status").read_text()  # unlike getrusage, not inherited
    peak = status.partition("VmHWM:")[2].split()[0]
    print(count, seconds, int(peak) / 1024 - held / 2**20)


def main(count: int, forms: Sequence[str]) -> None:
    print(f"{'form':15}{f'{count:,}':>10}{f'{10 * count:,}':>10}{'ratio':>7}   memory gained")
    for form in forms or (*FORMS, *RDF, *LOGS):
        found = []
        for size in (count, 10 * count):
            with tempfile.TemporaryDirectory() as folder:
                command = [sys.executable, "-m", __spec__.name, write(Path(folder), form, size)]
                read, seconds, memory = map(float, subprocess.check_output(command).split())
                assert read >= size
                found.append((seconds, memory))
        (small, less), (large, more) = found
        print(
            f"{form:15}{small:8.2f} s{large:8.2f} s{large / small:7.1f}{less:6.0f}MB {more:4.0f}MB",
            flush=True,
        )


if __name__ == "__main__":
    argument = sys.argv[1] if len(sys.argv) > 1 else "10000"
    main(int(argument), sys.argv[2:]) if argument.isdecimal() else measure(Path(argument))
