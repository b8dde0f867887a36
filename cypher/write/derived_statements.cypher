UNWIND $rows AS row
MATCH ()-[r]->(target) WHERE elementId(r) = row.ref
SET r += row.edge
WITH target, row WHERE size(keys(row.leaf)) > 0
SET target += row.leaf
