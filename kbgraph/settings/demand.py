from typing import Annotated

from msgspec import Meta, Struct


class DemandSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """How query logs become demand."""

    half_life_days: Annotated[
        float, Meta(gt=0, description="A question counts half as much after this many days.")
    ] = 30
    languages: Annotated[
        tuple[str, ...],
        Meta(description="The languages of the queries, to tell ordinary words from names."),
    ] = ("en", "zh", "ja")
    typos: Annotated[bool, Meta(description="Match names that are misspelt.")] = True
    paper_filter: Annotated[
        bool, Meta(description="Skip queries under 10 characters or with no noun or pronoun.")
    ] = False
