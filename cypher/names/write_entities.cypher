UNWIND $rows AS row
MATCH (e:Entity {id: row[0]})
WHERE e.label IS NULL OR (e.sources IS NULL AND e.label <> row[1])
SET e.label = row[1], e.label_key = row[2]
RETURN collect(e.id) AS ids
