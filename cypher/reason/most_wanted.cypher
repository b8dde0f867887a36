MATCH (entity:Tracked)
WITH entity ORDER BY coalesce(entity.demand, 0) DESC, coalesce(entity.popularity, 0) DESC,
  COUNT { (entity)-[:ATTRIBUTE]->() } DESC, entity.id
LIMIT $count
RETURN collect(entity.id) AS ids
