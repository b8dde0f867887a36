// Each node is looked up once, and the columns refer to it by position.
UNWIND $ids AS id
MERGE (e:Entity {id: id})
ON CREATE SET e.named_at = $unnamed
WITH collect(e) AS nodes
CALL (nodes) {
  UNWIND range(0, size($link_from) - 1) AS i
  WITH nodes[$link_from[i]] AS e, nodes[$link_to[i]] AS target, $edges[$link_edge[i]] AS edge,
       $link_type[i] AS type
  CREATE (e)-[r:ATTRIBUTE]->(target)
  SET r = edge
  WITH e, target, edge, type WHERE type IS NOT NULL
  CREATE (e)-[:$(type) {kbgraph_from: edge.property}]->(target)
}
CALL (nodes) {
  UNWIND range(0, size($leaf_from) - 1) AS i
  WITH nodes[$leaf_from[i]] AS e, $leaves[i] AS leaf, $edges[$leaf_edge[i]] AS edge,
       $leaf_type[i] AS type
  CREATE (e)-[r:ATTRIBUTE]->(v:Value)
  SET r = edge, v = leaf
  WITH e, v, edge, type WHERE type IS NOT NULL
  CREATE (e)-[:$(type) {kbgraph_from: edge.property}]->(v)
}
