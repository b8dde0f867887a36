// What a run changed, and what it began to track. Run 0 is the last that edited.
WITH 0 /* $run */ AS wanted
MATCH (run:Run) WHERE run.id >= wanted AND (run.id = wanted OR wanted = 0 AND run.edited > 0)
WITH run ORDER BY run.id DESC LIMIT 1
CALL (run) {
  MATCH (run)<-[:IN_RUN]-(change:Change)<-[:CHANGED]-(e:Entity)
  RETURN e, change.event AS event, change.edit_count AS edits, change.attributes AS attributes,
         change.revision AS revision
  UNION ALL
  // A first load makes no change. The entity remembers the run.
  WITH run WHERE run.began > 0
  MATCH (e:Tracked|Gone) WHERE e['held:' + run.origin] =~ '.*"run":' + run.id + '[,}].*'
    AND NOT EXISTS { (e)-[:CHANGED]->()-[:IN_RUN]->(run) }
  RETURN e, 'track' AS event, 0 AS edits, [] AS attributes, null AS revision
}
RETURN run.id AS run, e.id AS id, e.label AS label, event, edits, attributes, revision,
  [key IN attributes | coalesce(head(COLLECT { MATCH (p:Property {id: key}) RETURN p.label }), key)] AS names
ORDER BY edits DESC, id
