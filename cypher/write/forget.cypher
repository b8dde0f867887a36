// An entity whose load was undone has no past either.
UNWIND $ids AS id
MATCH (:Entity {id: id})-[:CHANGED]->(change:Change)
WHERE COUNT { (change)--() } = 2 AND size(labels(change)) = 1
  AND all(key IN keys(change) WHERE key IN $keys)
DETACH DELETE change
