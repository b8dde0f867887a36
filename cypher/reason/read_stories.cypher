MATCH (story:Story)
RETURN story.id AS id,
  COLLECT {
    MATCH (story)-[:HAS_SCENE]->(scene)
    WITH scene ORDER BY scene.position
    RETURN scene {.id, .name, .number, .kinds, .texts,
      links: [(scene)-[link:ROLE]->(target) | [link.name, target.id]]}
  } AS scenes,
  COLLECT {
    MATCH (story)-[:MENTIONS]->(thing)
    WITH thing ORDER BY thing.id
    RETURN thing {.id, .name, .kinds, .texts,
      links: [(thing)-[link:ROLE {story: story.id}]->(target) | [link.name, target.id]]}
  } AS things
ORDER BY id
