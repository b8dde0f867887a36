// Removes what the story no longer has. The nodes that stay keep whatever the user put on them.
MERGE (story:Story {id: $story})
WITH story
CALL (story) {
  MATCH (story)-[:HAS_SCENE]->()-[link:ROLE|NEXT]->() DELETE link
}
CALL (story) {
  MATCH (story)-[:MENTIONS]->()-[link:ROLE {story: $story}]->() DELETE link
}
CALL (story) {
  MATCH (story)-[:HAS_SCENE]->(scene) WHERE NOT scene.id IN $scenes DETACH DELETE scene
}
CALL (story) {
  MATCH (story)-[mention:MENTIONS]->(thing) WHERE NOT thing.id IN $things
  DELETE mention
  WITH thing WHERE NOT EXISTS { (thing)<-[:MENTIONS]-() }
  DETACH DELETE thing
}
