MATCH (run:Run)<-[:IN_RUN]-(kept:KbgraphUndo) WHERE run.id IN $runs
RETURN kept.records AS records
