// Bring all demand to one time, so that Cypher can compare it and its index orders it.
MATCH (e:Entity) WHERE e.demand IS NOT NULL
WITH collect(e) AS asked, max(e.demand_at.epochSeconds) AS latest
WITH asked, CASE WHEN latest > $now THEN latest ELSE $now END AS at
CALL (asked, at) {
  UNWIND asked AS e
  WITH e, (at - coalesce(e.demand_at.epochSeconds, 0)) / $half_life AS halvings
  WHERE halvings > 0
  WITH e, 0.5 ^ CASE WHEN halvings < $most THEN halvings ELSE $most END AS left
  SET e.demand = e.demand * left, e.demand_asked = e.demand_asked * left,
      e.demand_at = datetime({epochSeconds: at})
}
MATCH (ledger:Log {id: 'ledger'})
SET ledger.levelled = at, ledger.last_asked = null
RETURN at
