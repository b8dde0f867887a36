// Caches of the graph compare these to learn that they are out of date.
MATCH (marker:Kbgraph)
SET marker.facts = randomUUID(),
    marker.names = CASE WHEN $names THEN randomUUID() ELSE marker.names END
