// Nodes that are more than a bare mention, and so may hold something in the way of what is derived.
UNWIND $ids AS id
MATCH (e:Entity {id: id})
WHERE size(labels(e)) > 1 OR any(key IN keys(e) WHERE NOT key IN $keys) OR COUNT { (e)-->() } > 0
RETURN collect(id) AS ids
