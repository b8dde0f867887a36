from typing import Annotated

from msgspec import Meta, Struct


class ServerSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """Neo4j. The waits apply to any server; the rest to the private one, from its next start."""

    heap_mb: Annotated[
        int, Meta(ge=0, description="Largest Java heap. 0: a sixth of memory, at most 4096.")
    ] = 0
    page_cache_mb: Annotated[
        int, Meta(ge=0, description="Largest page cache. 0: a third of memory.")
    ] = 0
    java: Annotated[str, Meta(description="A Java 17 or 21 to use instead of the bundled one.")] = (
        ""
    )
    repository: Annotated[
        str, Meta(description="A Maven repository to download from instead of Maven Central.")
    ] = ""
    writer_wait_seconds: Annotated[
        float,
        Meta(ge=0, le=10**6, description="How long a command waits while another is writing."),
    ] = 120
    lock_wait_seconds: Annotated[
        float,
        Meta(ge=0, le=10**6, description="How long a write waits for somebody's open transaction."),
    ] = 30
