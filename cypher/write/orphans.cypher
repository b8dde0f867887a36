// Ids that nothing mentions any more, and that hold nothing worth keeping.
UNWIND $ids AS id
MATCH (e:Entity {id: id})
WHERE size(labels(e)) = 1 AND NOT EXISTS { (e)--() }
  AND all(key IN keys(e) WHERE key IN $keys OR ' ' + coalesce(e.kbgraph_derived, '') CONTAINS ' ' + key + '=')
WITH e, id, e.label IS NOT NULL AS named
DELETE e
RETURN collect(CASE WHEN named THEN id END) AS named
