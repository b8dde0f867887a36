OPTIONAL MATCH (source:KbgraphSource {id: $source})
RETURN source[$key] AS value
