// Give an entity whose load was undone its checks, its demand and its history back.
UNWIND $rows AS row
MATCH (e:Entity {id: row.id})
// Demand that it has kept as a mention is the newer.
WITH e, row, CASE WHEN e.demand IS NULL THEN {} ELSE e {.demand, .demand_at, .demand_asked} END AS kept
SET e += row.books
SET e.first_seen = datetime({epochSeconds: e.checks[0]}),
    e.checked_at = datetime({epochSeconds: e.checks[-1]}),
    e.demand_at = CASE WHEN row.books.demand_at IS NULL THEN e.demand_at
                       ELSE datetime({epochSeconds: row.books.demand_at}) END
SET e += kept
WITH e, row
UNWIND row.history AS past
MATCH (run:Run {id: past.run})
WHERE NOT EXISTS { (e)-[:CHANGED]->(:Change {kind: past.change.kind})-[:IN_RUN]->(run) }
CREATE (e)-[:CHANGED]->(change:Change)-[:IN_RUN]->(run)
SET change = past.change,
    change.since = datetime({epochSeconds: past.since}),
    change.at = datetime({epochSeconds: past.at})
