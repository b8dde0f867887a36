MATCH (scene:Scene) WHERE scene.id IN $scenes AND scene.story <> $story
RETURN scene.story AS story LIMIT 1
