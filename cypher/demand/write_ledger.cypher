MERGE (ledger:Log {id: 'ledger'})
SET ledger.state = $state
FOREACH (mark IN $marks | MERGE (log:Log {id: mark.id}) SET log += mark)
WITH ledger
MATCH (log:Log) WHERE log.id IN $dropped
DETACH DELETE log
