// Where an entity stands in the order of refetching, as `score` last left it.
MATCH (e:Entity {id: $id}) WHERE e:Tracked
CALL (e) {
  MATCH (other:Tracked) WHERE other.priority > e.priority
  RETURN count(other) AS ahead
}
RETURN e.priority AS priority, ahead, COUNT { (:Tracked) } AS tracked,
  e.expected_demand AS demand, e.scored_at.epochSeconds AS scored_at
