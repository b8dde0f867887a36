"""The demand to expect for every tracked entity."""

from datetime import datetime

import numpy as np

from kbgraph.demand.guess import PopularitySignals, decay, number_topics, with_guess
from kbgraph.graph.arrays import Doubles
from kbgraph.graph.times import DAY, seconds
from kbgraph.settings import Settings
from kbgraph.store.database import Database
from kbgraph.store.learned.demand import read_signals


def expected_demand(db: Database, settings: Settings, now: datetime) -> tuple[list[str], Doubles]:
    """The tracked ids, each with its decayed demand plus a guess from its links and topic."""
    columns = read_signals(db)
    days = (seconds(now) - np.array(columns["demand_at"])) / DAY
    demand = np.array(columns["demand"]) * decay(days, settings.demand.half_life_days)
    signals = PopularitySignals(
        columns["ids"], columns["links_in"], columns["statements"], columns["popularity"]
    )
    return columns["ids"], with_guess(demand, signals, number_topics(columns["topic"]))
