// A story's scenes in order, with their roles; or only those that name someone or something.
WITH "SpeckledBand" /* $story, for example */ AS title, "" /* $naming */ AS naming
MATCH (story:Story)-[:HAS_SCENE]->(scene:Scene)
WHERE toLower(story.id) = toLower(title) AND (naming = '' OR EXISTS {
  (scene)-[:ROLE]->(thing:StoryThing) WHERE toLower(thing.name) CONTAINS toLower(naming)
})
WITH scene ORDER BY scene.position
RETURN scene.name AS scene, scene.sentence AS sentence, scene.kinds AS kinds,
  COLLECT {
    MATCH (scene)-[role:ROLE]->(value) RETURN role.name + '=' + value.name AS pair ORDER BY pair
  } AS roles
