"""Neo4j Browser on the private server."""

from pathlib import Path


def install(jar: Path | None, folder: Path, http_port: int) -> dict[str, str]:
    """Prepare `folder`, which goes first on the classpath, and give the settings it needs."""
    return {}


def link(http_port: int, bolt_port: int) -> str:
    return f"http://localhost:{http_port}/browser/?dbms=bolt://neo4j@localhost:{bolt_port}&db=neo4j"
