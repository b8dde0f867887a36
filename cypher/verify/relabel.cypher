MATCH (e:Entity) WHERE e.sources IS NOT NULL AND NOT (e:Tracked XOR e:Gone)
CALL (e) {
  WITH size(e.sources) > size(coalesce(e.gone_from, [])) AS tracked
  FOREACH (_ IN CASE WHEN tracked THEN [1] END | REMOVE e:Gone SET e:Tracked)
  FOREACH (_ IN CASE WHEN NOT tracked THEN [1] END | REMOVE e:Tracked SET e:Gone)
} IN TRANSACTIONS OF 20000 ROWS
