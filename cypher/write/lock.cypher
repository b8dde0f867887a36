// Setting a property from itself takes the write lock, and changes nothing.
UNWIND $rows AS row
MATCH (e:Entity {id: row.id})
SET e.sources = e.sources
WITH row
UNWIND row.refs AS ref
MATCH (e)-[r]->(target) WHERE elementId(r) = ref AND e.id = row.id
SET r.best = r.best
WITH target WHERE NOT target:Entity
SET target.written = target.written
