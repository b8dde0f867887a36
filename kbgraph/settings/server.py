from typing import Annotated

from msgspec import Meta, Struct


class ServerSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """The private Neo4j server. A change takes effect at its next start."""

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
