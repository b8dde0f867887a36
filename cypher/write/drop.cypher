// A statement that holds the user's data, on its edge or on its leaf, is retired instead.
UNWIND $rows AS row
MATCH (e)-[r]->(target) WHERE elementId(r) = row.ref AND e.id = row.id AND r.origin IS NOT NULL
WITH row, e, r, target, NOT target:Entity AND NOT row.leaf_carried AS with_leaf
WITH e, r, target, with_leaf, CASE WHEN target:Entity THEN target.id END AS mentioned,
  (NOT row.edge_carried AND any(key IN keys(r) WHERE NOT key IN $edge_keys))
  OR (with_leaf AND (size(labels(target)) > 1 OR COUNT { (target)--() } > 1
                     OR any(key IN keys(target) WHERE NOT key IN $leaf_keys))) AS keep
FOREACH (_ IN CASE WHEN keep THEN [1] END |
  CREATE (e)-[retired:RETIRED_ATTRIBUTE]->(target) SET retired = properties(r))
FOREACH (_ IN CASE WHEN keep AND with_leaf THEN [1] END |
  REMOVE target:Value SET target:RetiredValue)
DELETE r
FOREACH (_ IN CASE WHEN with_leaf AND NOT keep THEN [1] END | DELETE target)
RETURN collect(DISTINCT mentioned) AS mentioned
