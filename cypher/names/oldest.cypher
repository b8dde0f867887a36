// Only this wiki's: its ids have the prefix, and no other.
CALL () {
  MATCH (n:Entity) WHERE $first <= n.named_at < $before RETURN n
  UNION ALL
  MATCH (n:Property) WHERE $first <= coalesce(n.named_at, 0) < $before RETURN n
}
WITH n WHERE left(n.id, size($prefix)) = $prefix AND substring(n.id, size($prefix)) =~ '[QP][1-9][0-9]*'
WITH n ORDER BY coalesce(n.named_at, 0) LIMIT $limit
RETURN collect(DISTINCT n.id) AS ids
