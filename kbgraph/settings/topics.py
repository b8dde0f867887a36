"""The [topics] section."""

from typing import Annotated

from msgspec import Meta, Struct


class TopicSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """How entities' texts are embedded and clustered."""

    language: Annotated[
        str,
        Meta(description="The language of the texts. Any but `en` takes the multilingual model."),
    ] = "en"
    model: Annotated[
        str,
        Meta(description="The full path of a sentence-transformers folder. Empty: download one."),
    ] = ""
    seed: Annotated[int, Meta(ge=0, lt=2**32, description="The seed of the clustering.")] = 0
