"""Release 0.1.0 as a rival: its own code, in a process and a home of its own.

with released() as old:
    timing = bench.time(lambda: old("kb.load(path)", path=path), lambda: old("empty(kb)"))
    rows = old("cypher(kb, text)", text="MATCH (e:Tracked) RETURN e.id")
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tests.release import unpack_release

NAME = "kbgraph 0.1.0"

_SERVE = """
import json, sys
from pathlib import Path
from kbgraph import KnowledgeBase
from tests.helpers import cypher, empty

replies, sys.stdout = sys.stdout, sys.stderr
with KnowledgeBase("home") as kb:
    try:
        for expression, values in map(json.loads, sys.stdin):
            value = eval(expression, globals() | values)
            print(json.dumps(value, default=lambda _: None), file=replies, flush=True)
    finally:
        kb.db_stop()
"""


@contextmanager
def released() -> Iterator[Callable[..., Any]]:
    """Evaluates an expression there. Paths go as text, and what JSON can hold comes back."""
    with tempfile.TemporaryDirectory() as folder:
        code = unpack_release(Path(folder))
        env = {key: value for key, value in os.environ.items() if key != "KBGRAPH_NEO4J_URI"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([sys.executable, "-c", _SERVE], cwd=code, env=env, **pipes) as child:

            def evaluate(expression: str, **values: object) -> Any:
                print(json.dumps([expression, values], default=str), file=child.stdin, flush=True)
                return json.loads(child.stdout.readline())

            yield evaluate
