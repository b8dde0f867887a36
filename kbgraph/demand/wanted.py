"""What is asked about and not tracked, and how to track it."""

import shlex
from collections.abc import Sequence
from datetime import datetime

from kbgraph.demand.seeds import DemandTotals, most_asked
from kbgraph.graph.ids import WIKIDATA_HOST, bare_id, split_id
from kbgraph.graph.sources import known_wikis
from kbgraph.store.sources import read_sources
from kbgraph.store.subsets import read_barred
from kbgraph.workspace import Row, Workspace, default_home


def most_wanted(workspace: Workspace, totals: DemandTotals, limit: int, now: datetime) -> list[Row]:
    """Mentions by all their demand, and listed entities by that of these totals alone."""
    db, half_life = workspace.db, workspace.settings.demand.half_life_days
    barred = {id for source in read_sources(db) for id in read_barred(db, source)}
    rows = most_asked(db, limit + len(barred), now, half_life, tracked=False)
    label = totals.linker.index.label
    rows += ({"id": id, "label": label(id), "demand": n} for id, n in totals.listed.items())
    offered = (row for row in rows if row["id"] not in barred)
    return sorted(offered, key=lambda row: (-row["demand"], row["id"]))[:limit]


def track_command(workspace: Workspace, ids: Sequence[str]) -> str:
    """Shell commands that track these entities, one for each wiki. Empty if no source has them."""
    sources = read_sources(workspace.db)
    # A live wiki is the best place to get them from, so it has the last word.
    options = {s.id_space or "": ["--name", s.name] for s in sources.values() if not s.whole}
    if (space := known_wikis(sources).get(WIKIDATA_HOST)) is not None:
        options[space] = ["--source", "wikidata"]
    options |= {s.id_space or "": ["--name", s.name] for s in sources.values() if s.url}
    home = [] if workspace.home == default_home() else ["--home", str(workspace.home)]
    commands = []
    for space, source in options.items():
        if own := [bare_id(id) for id in ids if (parts := split_id(id)) and parts[0] == space]:
            commands.append(shlex.join(["kbgraph", *home, "load", *source, "--ids", ",".join(own)]))
    return "\n".join(commands)
