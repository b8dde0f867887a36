from typing import Annotated

from msgspec import Meta, Struct


class AskSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """What `ask` may write, and the limits of `mcp`."""

    count_demand: Annotated[
        bool, Meta(description="Count each question as demand for the entities that it names.")
    ] = True
    refetch: Annotated[
        bool, Meta(description="Refetch a stale entity from a live source before answering.")
    ] = True
    stale_chance: Annotated[
        float,
        Meta(ge=0, le=1, description="Refetch once a change since the last check is this likely."),
    ] = 0.01
    wait_seconds: Annotated[
        float, Meta(ge=0, le=60, description="The longest that an answer waits for a source.")
    ] = 3
    cypher_seconds: Annotated[
        float, Meta(gt=0, le=3600, description="The longest that an agent's Cypher may run.")
    ] = 10
    tool_rows: Annotated[
        int, Meta(ge=1, description="The most rows that an agent is given at once.")
    ] = 200
    tool_bytes: Annotated[
        int, Meta(ge=1000, description="The most that those rows may come to, as JSON.")
    ] = 50_000
