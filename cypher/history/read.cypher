// In the order in which they were made. Each source has its own clock, so `at` cannot give that.
// What `label` found is older than all else.
UNWIND $ids AS id
MATCH (:Entity {id: id})-[:CHANGED]->(change:Change)-[:IN_RUN]->(run:Run)
RETURN id, properties(change) AS change, change.since.epochSeconds AS since,
       change.at.epochSeconds AS at, run.id AS run_id,
       NOT change.kind IN ['undo', 'kept'] AND run.undone_by IS NULL AND run.command <> 'label'
         AS standing
ORDER BY CASE WHEN run.command = 'label' THEN 0 ELSE run.id END, change.kind <> 'kept',
         coalesce(change.position, 0), at
