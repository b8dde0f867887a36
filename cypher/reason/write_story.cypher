MATCH (story:Story {id: $story})
CALL (story) {
  UNWIND $things AS row
  MERGE (thing:StoryThing {id: row.id}) SET thing += row
  MERGE (story)-[:MENTIONS]->(thing)
}
CALL (story) {
  UNWIND $scenes AS row
  MERGE (scene:Scene {id: row.id}) SET scene += row, scene.story = $story
  MERGE (story)-[:HAS_SCENE]->(scene)
  WITH scene ORDER BY scene.position
  WITH collect(scene) AS scenes
  UNWIND range(1, size(scenes) - 1) AS position
  WITH scenes[position - 1] AS earlier, scenes[position] AS later
  CREATE (earlier)-[:NEXT]->(later)
}
UNWIND $links AS link
OPTIONAL MATCH (fromScene:Scene {id: link[0], story: $story})
OPTIONAL MATCH (fromThing:StoryThing {id: link[0]})
OPTIONAL MATCH (toScene:Scene {id: link[2], story: $story})
OPTIONAL MATCH (toThing:StoryThing {id: link[2]})
WITH link, coalesce(fromScene, fromThing) AS source, coalesce(toScene, toThing) AS target
CREATE (source)-[:ROLE {name: link[1], story: $story}]->(target)
