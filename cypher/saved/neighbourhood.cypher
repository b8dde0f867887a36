// An entity with its statements and what links to it: a picture in Neo4j Browser.
// :param id => "Q42" (example)
// :param limit => 100
MATCH (entity:Entity {id: $id})-[statement:ATTRIBUTE]-(other)
RETURN entity, statement, other
LIMIT $limit
