"""Download Neo4j's own Maven artifacts once, checked against the committed SHA-256 list."""

import logging
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath

import platformdirs

from kbgraph.errors import KbgraphError
from kbgraph.progress import task

LOCK = Path(__file__).with_name("neo4j.lock")

log = logging.getLogger(__name__)


def fetch_jars(repository: str = "", lock: Path = LOCK, folder: Path | None = None) -> list[Path]:
    """Give the jars' paths, downloading the missing ones into the user's cache folder."""
    folder = folder or platformdirs.user_cache_path("kbgraph") / "jars"
    lines = lock.read_text(encoding="utf-8").splitlines()
    hashes = dict(line.split() for line in lines if not line.startswith("#"))
    jars = {artifact: folder / PurePosixPath(artifact).name for artifact in hashes}
    missing = [artifact for artifact, jar in jars.items() if not jar.exists()]
    if not missing:
        return list(jars.values())

    import pooch
    from jgo.constants import MAVEN_CENTRAL_URL

    base = (repository or MAVEN_CENTRAL_URL).rstrip("/") + "/"
    urls = {jars[artifact].name: base + artifact for artifact in missing}
    registry = {jars[artifact].name: hashes[artifact] for artifact in missing}
    # Pooch moves a file into place only once its hash is right.
    cache = pooch.create(folder, base, registry=registry, urls=urls, retry_if_failed=2)
    log.info("Downloading Neo4j Community (GPL-3.0) to %s", folder)
    folder.mkdir(parents=True, exist_ok=True)
    pooch.get_logger().addFilter(_is_error)  # it would announce each file
    try:
        with task("Downloading Neo4j", len(missing)) as advance, ThreadPoolExecutor(6) as pool:
            for _ in pool.map(cache.fetch, registry):
                advance(1)
    except (OSError, ValueError) as error:
        cause = "a file has the wrong SHA-256" if "SHA256" in str(error) else type(error).__name__
        raise KbgraphError(
            f"Could not download Neo4j ({cause}). Check the network, set server.repository "
            "to a Maven mirror, or point KBGRAPH_NEO4J_URI at a server of your own."
        ) from error
    finally:
        pooch.get_logger().removeFilter(_is_error)
    return list(jars.values())


def _is_error(record: logging.LogRecord) -> bool:
    return record.levelno >= logging.ERROR
