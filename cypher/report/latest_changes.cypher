// The last run's changes first, and of those the most asked about. Each source has its own clock,
// so `at` alone cannot give the order. What `label` found is older than all else.
MATCH (e:Entity)-[:CHANGED]->(change:Change)-[:IN_RUN]->(run:Run)
WITH e, change, run
ORDER BY CASE WHEN run.command = 'label' THEN 0 ELSE run.id END DESC, change.at DESC,
         coalesce(e.expected_demand, e.demand, 0) DESC, e.id
LIMIT $size
RETURN coalesce(e.label, e.id) AS label, properties(change) AS change,
       change.at.epochSeconds AS at, run.undone_by IS NOT NULL AND change.kind <> 'kept' AS undone
