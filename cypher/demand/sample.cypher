// The most asked entities, and a sample of all, for an estimate whose cost ignores the graph's size.
CALL () {
  MATCH (e:Tracked) WHERE e.demand IS NOT NULL
  WITH e ORDER BY e.demand DESC LIMIT $size
  RETURN collect(e) AS asked
}
CALL () {
  MATCH (e:Tracked)
  WITH e LIMIT $size
  RETURN collect(e) AS sampled
}
WITH asked, [e IN sampled WHERE coalesce(e.demand, -1) < coalesce(asked[-1].demand, 0)] AS others
RETURN COUNT { (:Tracked) } AS tracked, size(asked) AS asked,
  [e IN asked + others | [
    e.checked_at.epochSeconds, e.change_rate, e.changes, size(e.checks),
    e.checks[-1] - e.checks[0], e.demand, e.demand_at.epochSeconds, e.expected_demand,
    e.scored_at.epochSeconds
  ]] AS rows
