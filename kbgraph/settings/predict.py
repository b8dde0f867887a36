"""The [predict] section."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

ModelKind = Literal["default", "paper"]
Signal = Literal["history", "peers", "text", "time"]


class PredictSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """How change is predicted."""

    model: Annotated[
        ModelKind, Meta(description="What `train` fits without --model: `default` or `paper`.")
    ] = "default"
    window_days: Annotated[
        float,
        Meta(gt=0, le=36_500, description="The span of time that `update_probability` is for."),
    ] = 30
    training_entities: Annotated[
        int, Meta(ge=100, description="`train` samples at most this many labelled entities.")
    ] = 50_000
    signals: Annotated[
        tuple[Literal[Signal, "links", "topic"], ...],  # stored settings may name those two
        Meta(description="What the default model reads, of: history, peers, text, time."),
    ] = ("history", "peers", "text", "time")
    named_values: Annotated[
        int, Meta(ge=0, description="How many of the commonest values the paper's model embeds.")
    ] = 200
    seed: Annotated[int, Meta(ge=0, lt=2**32, description="The seed of training.")] = 0
