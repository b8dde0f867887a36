from typing import Annotated, Self

from msgspec import Meta, Struct, structs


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
    bolt_port: Annotated[
        int, Meta(ge=0, le=65535, description="A fixed port for Bolt, such as 7687. 0: a free one.")
    ] = 0
    http_port: Annotated[
        int,
        Meta(ge=0, le=65535, description="A fixed port for Browser, such as 7474. 0: a free one."),
    ] = 0
    config: Annotated[
        tuple[str, ...],
        Meta(description='Lines for neo4j.conf, such as ["db.transaction.timeout=10m"].'),
    ] = ()

    def __post_init__(self) -> None:
        if self.bolt_port and self.bolt_port == self.http_port:
            raise ValueError("bolt_port and http_port must differ")

    def for_another_server(self) -> Self:
        """Without the ports and the lines, which may name what only one server can have."""
        return structs.replace(self, bolt_port=0, http_port=0, config=())
