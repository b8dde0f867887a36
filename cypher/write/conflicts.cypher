UNWIND $rows AS row
MATCH (e:Entity {id: row.id})
CALL (e, row) {
  MATCH (e)-[:HAS_CONFLICT]->(settled:Conflict)
  WHERE NONE(c IN row.conflicts WHERE c.property = settled.property AND c.origin = settled.origin)
  DETACH DELETE settled
}
FOREACH (c IN row.conflicts |
  MERGE (e)-[:HAS_CONFLICT]->(conflict:Conflict {property: c.property, origin: c.origin})
  SET conflict.ours = c.ours, conflict.theirs = c.theirs)
