RETURN head(COLLECT {
  MATCH (e:Tracked) WHERE e.checked_at IS NOT NULL AND $origin IN e.sources
  RETURN e.checked_at.epochSeconds ORDER BY e.checked_at LIMIT 1
}) AS check, head(COLLECT {
  MATCH (e:Entity) WHERE $with_names AND e.named_at > 1
    AND left(e.id, size($prefix)) = $prefix AND NOT substring(e.id, size($prefix)) CONTAINS ':'
  RETURN e.named_at ORDER BY e.named_at LIMIT 1
}) AS name
