from typing import Annotated

from msgspec import Meta, Struct


class RunSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """The cycle that `run` makes. Relative paths start at the folder of this file."""

    logs: Annotated[
        tuple[str, ...], Meta(description="Query logs to take new lines from; * may be used.")
    ] = ()
    sparql: Annotated[
        str, Meta(description="A query whose new members are tracked. Empty: as loaded.")
    ] = ""
    deadline: Annotated[
        str, Meta(description="Stop after this long, keeping the work. 0: never.")
    ] = "50m"
    retrain_days: Annotated[
        float, Meta(ge=0, description="Train again when the model is this old. 0: never train.")
    ] = 30
    keep_history: Annotated[
        str, Meta(description="Prune history older than this, such as 2y. Empty: keep it all.")
    ] = ""
