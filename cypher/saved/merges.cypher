// Ids that were merged or renamed, and the entity that answers for each now.
MATCH (old:Entity&!Tracked)-[:MERGED_INTO]->() ((:!Tracked)-[:MERGED_INTO]->()){0,20} (e:Entity)
WHERE NOT EXISTS { (e:!Tracked)-[:MERGED_INTO]->() }
RETURN old.id AS id, e.id AS merged_into, e.label AS label,
       COUNT { (old)<-[:ATTRIBUTE]-() } AS still_named_by
ORDER BY id LIMIT 100 /* $limit */
