"""Keep a source of your own fresh: here, the files of a folder, with their sizes.

python examples/own_source.py FOLDER
"""

import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from kbgraph import KnowledgeBase
from kbgraph.graph import Entity, Gone, Reading, Statement, Unchanged, Value


class Folder:
    """A source needs a `name` and a `fetch`."""

    name = "folder"

    def __init__(self, path: Path) -> None:
        self.path = path

    def fetch(self, known: Mapping[str, int | None]) -> Iterator[Reading]:
        for file_name, revision in known.items():
            file = self.path / file_name
            if not file.exists():
                yield Gone(file_name)
            elif (stat := file.stat()).st_mtime_ns == revision:
                yield Unchanged(file_name)
            else:
                size = Statement("bytes", Value("text", str(stat.st_size)))
                yield Entity(file_name, statements=[size], revision=stat.st_mtime_ns)


if __name__ == "__main__":
    folder = Folder(Path(sys.argv[1]))
    with KnowledgeBase() as kb:
        # The first call tracks the files. Later ones track the new files and refresh the rest.
        [loaded] = kb.load(source=folder, ids=[file.name for file in folder.path.iterdir()])
        # A sync asks only about what is tracked, and so finds what has gone.
        synced = kb.sync(folder, budget=100)
        new, changed = loaded.counts["new"], loaded.counts["changed"]
        print(f"{new} new, {changed} changed, {synced.counts['changed']} gone")
