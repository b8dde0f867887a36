"""Neo4j Browser on the private server, with our style and guide."""

import shutil
from pathlib import Path
from zipfile import ZipFile

from kbgraph.store.resources import SCHEMA

# Even with telemetry off, Browser asks other hosts for analytics and feedback scripts, which would
# run in the page that holds the password.
_OWN_SCRIPTS_ONLY = (
    b'<meta http-equiv="Content-Security-Policy" content="'
    b"script-src 'self' 'unsafe-inline' 'unsafe-eval' blob:; style-src 'self' 'unsafe-inline'"
    b'">'
)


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
        page = folder / "browser" / "index.html"
        page.write_bytes(page.read_bytes().replace(b"<head>", b"<head>" + _OWN_SCRIPTS_ONLY, 1))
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
