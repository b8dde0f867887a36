// An entity whose load was undone has no past either.
UNWIND $ids AS id
MATCH (:Entity {id: id})-[:CHANGED]->(change:Change)
WHERE COUNT { (change)--() } = 2
DETACH DELETE change
