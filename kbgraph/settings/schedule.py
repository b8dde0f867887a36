from typing import Annotated

from msgspec import Meta, Struct


class ScheduleSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """How `sync` spends its budget."""

    max_age_days: Annotated[
        float,
        Meta(gt=0, description="Entities unchecked for longer get up to a tenth of the budget."),
    ] = 365
    topic_weight: Annotated[
        float,
        Meta(
            ge=0,
            description="The share of a sync's gain to give up for one bit less of KL divergence "
            "between the topics asked about and those refreshed. 0: ignore topics.",
        ),
    ] = 0.2
