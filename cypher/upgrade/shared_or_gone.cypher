// With one source, only an entity that is gone needs anything, and no other is read.
CALL () {
  MATCH (e:Gone) RETURN e
  UNION ALL
  WITH 1 AS one WHERE $several
  MATCH (e:Tracked) WHERE size(e.sources) > 1 RETURN e
}
RETURN collect(e.id) AS ids
