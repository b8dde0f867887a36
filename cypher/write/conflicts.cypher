// A settled conflict that holds data of the user's stays, as a node of theirs.
UNWIND $rows AS row
MATCH (e:Entity {id: row.id})
CALL (e, row) {
  MATCH (e)-[had:HAS_CONFLICT]->(settled:Conflict)
  WHERE NONE(c IN row.conflicts WHERE c.property = settled.property AND c.origin = settled.origin)
  DELETE had
  REMOVE settled:Conflict
  WITH settled WHERE labels(settled) = [] AND size(keys(settled)) = 4 AND NOT EXISTS { (settled)--() }
  DELETE settled
}
FOREACH (c IN row.conflicts |
  MERGE (e)-[:HAS_CONFLICT]->(conflict:Conflict {property: c.property, origin: c.origin})
  SET conflict.ours = c.ours, conflict.theirs = c.theirs)
