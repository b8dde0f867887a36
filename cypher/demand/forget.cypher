// What was asked directly is in no log, and stays.
CALL () {
  MATCH (e:Entity) WHERE e.demand IS NOT NULL
  SET e.demand = e.demand_asked
  WITH e WHERE e.demand IS NULL
  REMOVE e.demand_at
}
CALL () {
  MATCH (ledger:Log {id: 'ledger'})
  REMOVE ledger.state
}
MATCH (log:Log) WHERE log.id <> 'ledger'
DETACH DELETE log
