UNWIND $rows AS row
MATCH (e:Entity {id: row.id})
FOREACH (old IN [(e)-[r:MERGED_INTO]->(t:Entity) WHERE t.id <> coalesce(row.target, '') | r] |
  DELETE old)
WITH e, row WHERE row.target IS NOT NULL
MERGE (target:Entity {id: row.target})
MERGE (e)-[:MERGED_INTO]->(target)
