UNWIND range(0, size($ids) - 1) AS i
MERGE (e:Entity {id: $ids[i]})
SET e += $properties[i]
