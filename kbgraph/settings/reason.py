"""The [reason] section."""

from typing import Annotated

from msgspec import Meta, Struct


class ReasonSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """How much of a large graph `reason` holds in memory."""

    max_statements: Annotated[
        int,
        Meta(ge=100, description="About how many statements it reads. At least 100."),
    ] = 1_000_000
