// For a type that the sample missed.
MATCH (from)-[r:NAME]->() WHERE none(label IN labels(from) WHERE label IN $ours)
RETURN elementId(r) AS ref LIMIT 1
