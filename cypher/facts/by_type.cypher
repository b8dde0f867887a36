// Some statements of one property that point at an entity. Neo4j keeps a node's edges by type, so
// the direct edges lead to them without a look at the rest.
UNWIND $ids AS id
MATCH (e:Entity {id: id})<-[:NAME]-(other)
WITH e, other LIMIT $most
MATCH (other)-[r:ATTRIBUTE {property: $property}]->(e)
RETURN collect(elementId(r)) AS refs
