MATCH (n)
RETURN labels(n), properties(n) ORDER BY elementId(n)
