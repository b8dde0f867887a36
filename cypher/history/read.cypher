UNWIND $ids AS id
MATCH (:Entity {id: id})-[:CHANGED]->(change:Change)-[:IN_RUN]->(run:Run)
RETURN id, properties(change) AS change, change.at.epochSeconds AS at, run.id AS run,
       NOT change.kind IN ['undo', 'kept'] AND run.undone_by IS NULL AND run.command <> 'label'
         AS standing
ORDER BY at, run, change.kind <> 'kept'
