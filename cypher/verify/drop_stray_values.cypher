// What was derived from a statement that is gone does not count as the user's.
MATCH (v:Value) WHERE v.written IS NOT NULL
  AND NOT EXISTS { (v)<-[:ATTRIBUTE|DEPRECATED_ATTRIBUTE|SUPPRESSED_ATTRIBUTE]-(:Entity) }
CALL (v) {
  WITH size(labels(v)) > 1 OR EXISTS { (v)-[r]-() WHERE keys(r) <> ['kbgraph_from']
      OR NOT EXISTS { (:Property {id: r.kbgraph_from, type: type(r)}) } }
    OR any(k IN keys(v) WHERE NOT (k IN $leaf_keys OR k = 'kbgraph_derived'
                                   OR ' ' + coalesce(v.kbgraph_derived, '') CONTAINS ' ' + k + '=')) AS keep
  FOREACH (_ IN CASE WHEN keep THEN [1] END | REMOVE v:Value SET v:RetiredValue)
  FOREACH (_ IN CASE WHEN NOT keep THEN [1] END | DETACH DELETE v)
} IN TRANSACTIONS OF 20000 ROWS
