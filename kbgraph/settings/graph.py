"""The [graph] section."""

from typing import Annotated

from msgspec import Meta, Struct

PlainName = Annotated[str, Meta(pattern=r"^[^\W\d]\w{0,99}$")]


class GraphSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """The graph that is derived from the statements. A change shows after the next load or sync."""

    direct: Annotated[
        bool, Meta(description="Make direct edges, such as :PLACE_OF_BIRTH, and class labels.")
    ] = True
    types: Annotated[
        dict[str, PlainName],
        Meta(description='Types for direct edges, by property, such as { P19 = "BORN_IN" }.'),
    ] = {}
    classes: Annotated[
        tuple[str, ...] | dict[str, PlainName],
        Meta(description='Classes that get a label however rare: ["Q5"], or { Q5 = "Person" }.'),
    ] = ()
