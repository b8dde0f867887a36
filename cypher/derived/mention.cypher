// No edge leads to these, so the mark keeps them from being swept away.
UNWIND $rows AS row
MERGE (e:Entity {id: row[0]})
ON CREATE SET e.named_at = $unnamed
WITH e, row WHERE e.in_qualifiers IS NULL
SET e.in_qualifiers = true
WITH e, row WHERE e.label IS NULL AND row[1] IS NOT NULL
SET e.label = row[1], e.label_key = row[2]
