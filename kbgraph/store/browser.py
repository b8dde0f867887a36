"""Neo4j Browser on the private server, with our style and guide."""

import shutil
from pathlib import Path
from zipfile import ZipFile

from kbgraph.store.resources import SCHEMA


def install(jar: Path | None, folder: Path, http_port: int) -> dict[str, str]:
    """Prepare `folder`, which goes first on the classpath, and give the settings that it needs.

    Neo4j serves static files from one `browser` folder only, so ours join a copy of the jar's.
    """
    if jar is None:
        return {}
    unpacked = folder / f"{jar.name}.unpacked"
    if not unpacked.exists():
        with ZipFile(jar) as archive:
            archive.extractall(folder, [n for n in archive.namelist() if n.startswith("browser/")])
        unpacked.touch()
    ours = folder / "browser" / "kbgraph"
    ours.mkdir(exist_ok=True)
    for file in (SCHEMA / "browser").iterdir():
        shutil.copyfile(file, ours / file.name)
    address = f"{_address(http_port)}kbgraph"
    return {"browser.post_connect_cmd": f"style {address}/style.grass; play {address}/guide.html"}


def link(http_port: int, bolt_port: int) -> str:
    """The address that opens Browser with all of the login form filled in but the password."""
    return f"{_address(http_port)}?dbms=bolt://neo4j@localhost:{bolt_port}&db=neo4j"


def _address(http_port: int) -> str:
    # Browser takes styles and guides from `localhost`, but not from 127.0.0.1.
    return f"http://localhost:{http_port}/browser/"
