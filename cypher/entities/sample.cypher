MATCH (e:Tracked) WHERE $origin IN e.sources
WITH e LIMIT $size
RETURN collect(e.id) AS ids
