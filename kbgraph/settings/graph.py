"""The [graph] section."""

import re
from typing import Annotated, Literal

from msgspec import Meta, Struct

Role = Literal["instance_of", "start_time", "end_time", "point_in_time", "method", "none"]

_PLAIN_NAME = re.compile(r"[^\W\d]\w{0,99}")


class GraphSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """Direct edges and class labels. A change shows after the next load or sync."""

    direct: Annotated[
        bool, Meta(description="Make direct edges, such as :PLACE_OF_BIRTH, and class labels.")
    ] = True
    types: Annotated[
        dict[str, str],
        Meta(description='Types for direct edges, by property, such as { P19 = "BORN_IN" }.'),
    ] = {}
    classes: Annotated[
        tuple[str, ...] | dict[str, str],
        Meta(description='Classes that get a label however rare: ["Q5"], or { Q5 = "Person" }.'),
    ] = ()
    roles: Annotated[
        dict[str, Role],
        Meta(description='What an unrecognised property means: { P2 = "instance_of" }.'),
    ] = {}

    def __post_init__(self) -> None:
        labels = self.classes.values() if isinstance(self.classes, dict) else ()
        for name in (*self.types.values(), *labels):
            if not _PLAIN_NAME.fullmatch(name):
                raise ValueError(
                    f"{name[:60]!r} cannot be a type or a label: give up to 100 letters, digits "
                    "and underscores, with no digit first, like BORN_IN"
                )
