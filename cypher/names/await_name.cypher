UNWIND $ids AS id
MATCH (e:Entity {id: id}) WHERE e.sources IS NULL AND e.named_at IS NULL
SET e.named_at = 0
