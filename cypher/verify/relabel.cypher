// A holding names its state only when that is not "tracked".
MATCH (e:Entity) WHERE e.sources IS NOT NULL AND NOT (e:Tracked XOR e:Gone)
CALL (e) {
  WITH any(origin IN e.sources WHERE NOT e['held:' + origin] CONTAINS '"state":') AS tracked
  FOREACH (_ IN CASE WHEN tracked THEN [1] END | REMOVE e:Gone SET e:Tracked)
  FOREACH (_ IN CASE WHEN NOT tracked THEN [1] END | REMOVE e:Tracked SET e:Gone)
} IN TRANSACTIONS OF 20000 ROWS
