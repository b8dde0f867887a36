MATCH (v:Value) WHERE v.written IS NOT NULL
  AND NOT EXISTS { (v)<-[:ATTRIBUTE|DEPRECATED_ATTRIBUTE|SUPPRESSED_ATTRIBUTE]-(:Entity) }
CALL (v) {
  WITH size(labels(v)) > 1 OR EXISTS { (v)--() } OR any(k IN keys(v) WHERE NOT k IN $leaf_keys) AS keep
  FOREACH (_ IN CASE WHEN keep THEN [1] END | REMOVE v:Value SET v:RetiredValue)
  FOREACH (_ IN CASE WHEN NOT keep THEN [1] END | DELETE v)
} IN TRANSACTIONS OF 20000 ROWS
