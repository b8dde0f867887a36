from typing import Annotated, Literal

from msgspec import Meta, Struct

LogShape = Literal["auto", "plain", "table", "jsonl", "access", "slowlog"]


class LogSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """A log of `run`, with what the options of `seeds` can say of it."""

    path: str
    shape: LogShape = "auto"
    field: str | None = None
    count_field: str | None = None
    time_field: str | None = None
    time_format: str | None = None
    encoding: str | None = None


class RunSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """The cycle that `run` makes. Relative paths start at the folder of this file."""

    logs: Annotated[
        tuple[str | LogSettings, ...],
        Meta(
            description="Query logs to take new lines from; * may be used. Each is a path, or a "
            "table with a path and any of shape, field, count_field, time_field, time_format and "
            'encoding: ["access.log*", {path = "app.jsonl", field = "request.q"}].'
        ),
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
