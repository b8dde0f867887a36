UNWIND $ids AS id
MATCH (:Entity {id: id})-[:CHANGED]->(change:Change)-[:IN_RUN]->(run:Run)
RETURN id, properties(change) AS change, change.at.epochSeconds AS at, run.id AS run,
       change.kind <> 'undo' AND (run.undone_by IS NULL OR change.kind = 'pin' AND run.origin <> 'pin')
         AS standing
ORDER BY at, run, change.kind <> 'pin'
