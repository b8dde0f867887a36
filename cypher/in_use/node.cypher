MATCH (n:NAME)
WITH n LIMIT 20
RETURN left(toStringOrNull(coalesce(n.label, n.name, n.id)), $longest) AS name
ORDER BY n.label IS NULL LIMIT 1
