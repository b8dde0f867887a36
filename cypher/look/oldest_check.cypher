// A name in doubt counts as older than any other.
RETURN head(COLLECT {
  MATCH (e:Tracked) WHERE e.checked_at IS NOT NULL AND $origin IN e.sources
  RETURN e.checked_at.epochSeconds ORDER BY e.checked_at LIMIT 1
}) AS check, head(COLLECT {
  CALL () {
    MATCH (n:Entity) WHERE $with_names AND n.named_at > 0 AND n.named_at <> $waiting
      AND left(n.id, size($prefix)) = $prefix AND NOT substring(n.id, size($prefix)) CONTAINS ':'
    RETURN n.named_at AS at ORDER BY at LIMIT 1
    UNION
    MATCH (n:Property) WHERE $with_names AND n.named_at > 0 AND n.named_at <> $waiting
      AND left(n.id, size($prefix)) = $prefix AND NOT substring(n.id, size($prefix)) CONTAINS ':'
    RETURN min(n.named_at) AS at
  }
  RETURN min(at)
}) AS name
