// Ids that nothing mentions any more, and that hold nothing worth keeping.
UNWIND $ids AS id
MATCH (e:Entity {id: id})
WHERE size(labels(e)) = 1 AND NOT EXISTS { (e)--() }
  AND all(key IN keys(e) WHERE key IN $keys OR ' ' + coalesce(e.kbgraph_derived, '') CONTAINS ' ' + key + '=')
DELETE e
