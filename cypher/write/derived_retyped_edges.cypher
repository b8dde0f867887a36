// An edge cannot change its type. One that is to have none goes, unless it holds data of the user's.
UNWIND $rows AS row
MATCH (e)-[old]->(target) WHERE elementId(old) = row.ref
SET old.kbgraph_from = old.kbgraph_from
WITH e, old, target, properties(old) AS kept,
     coalesce(row.type, CASE WHEN size(keys(old)) > 1 THEN 'RETIRED_DIRECT' END) AS type
DELETE old
WITH e, target, kept, type WHERE type IS NOT NULL
CREATE (e)-[new:$(type)]->(target)
SET new = kept
