// The new edge takes over the old one's properties, the user's among them.
UNWIND $rows AS row
MATCH (e)-[old]->() WHERE elementId(old) = row.ref AND e.id = row.id AND old.origin IS NOT NULL
CALL (e, row) {
  WITH row WHERE row.target IS NOT NULL
  MERGE (target:Entity {id: row.target})
  ON CREATE SET target.named_at = $unnamed
  RETURN target
  UNION ALL
  MATCH (target) WHERE elementId(target) = row.leaf_ref AND EXISTS { (target)<--(e) }
  REMOVE target:RetiredValue
  SET target:Value
  RETURN target
  UNION ALL
  WITH row WHERE row.target IS NULL AND row.leaf_ref IS NULL
  CREATE (target:Value)
  RETURN target
}
CREATE (e)-[r:ATTRIBUTE]->(target)
SET r = properties(old)
SET r += row.edge, target += row.leaf
