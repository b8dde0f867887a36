// What a run changed. Run 0 is the last that edited.
// :param run => 0
MATCH (run:Run) WHERE run.id >= $run AND (run.id = $run OR $run = 0 AND run.edited > 0)
WITH run ORDER BY run.id DESC LIMIT 1
MATCH (run)<-[:IN_RUN]-(change:Change)<-[:CHANGED]-(e:Entity)
RETURN run.id AS run, e.id AS id, e.label AS label, change.event AS event,
       change.edit_count AS edits, change.attributes AS attributes, change.revision AS revision
ORDER BY edits DESC, id
