UNWIND $rows AS row
MATCH (e)-[r]->(target) WHERE elementId(r) = row.ref AND e.id = row.id AND r.origin IS NOT NULL
SET r += row.edge, target += row.leaf
