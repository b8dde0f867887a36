MATCH (run:Run {id: $run})
CREATE (:KbgraphUndo {records: $records})-[:IN_RUN]->(run)
