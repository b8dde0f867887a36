// An entity that is gone keeps its demand, so this looks beyond the tracked ones.
CALL () {
  MATCH (e:Entity) WHERE e.demand IS NOT NULL
  REMOVE e.demand, e.demand_at
}
MATCH (log:Log)
DETACH DELETE log
