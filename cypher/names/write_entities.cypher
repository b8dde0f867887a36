UNWIND $rows AS row
WITH row[0] AS id, row[1] AS label, row[2] AS key
MATCH (e:Entity {id: id})
FOREACH (_ IN CASE WHEN label IS NOT NULL AND (e.sources IS NULL OR e.label IS NULL) THEN [1] END |
  SET e.label = label, e.label_key = key)
FOREACH (_ IN CASE WHEN $named_at IS NOT NULL THEN [1] END |
  SET e.named_at = CASE WHEN e.sources IS NULL THEN $named_at END)
