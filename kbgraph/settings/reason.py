"""The [reason] section."""

from typing import Annotated

from msgspec import Meta, Struct


class ReasonSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """How much of a large graph `reason` holds in memory."""

    max_statements: Annotated[
        int,
        Meta(ge=100, description="It reads about this many, the most relevant first."),
    ] = 1_000_000
