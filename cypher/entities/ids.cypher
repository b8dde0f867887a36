CALL () {
  MATCH (e:Tracked) RETURN e
  UNION ALL
  MATCH (e:Gone) WHERE $gone RETURN e
}
WITH e WHERE $origin IS NULL OR $origin IN e.sources
RETURN collect(e.id) AS ids
