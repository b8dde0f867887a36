MERGE (source:KbgraphSource {id: $source})
SET source += $properties
