UNWIND $rows AS row
MATCH (e:Entity {id: row.id}) WHERE e.sources IS NULL AND e.named_at IS NOT NULL
SET e += row.set
