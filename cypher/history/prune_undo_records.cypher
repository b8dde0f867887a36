MATCH (kept:KbgraphUndo)-[:IN_RUN]->(run:Run) WHERE run.at.epochSeconds <= $before
CALL (kept, run) {
  SET run.pruned = true
  DETACH DELETE kept
} IN TRANSACTIONS OF 20 ROWS
