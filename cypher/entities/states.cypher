UNWIND $ids AS id
MATCH (e:Entity {id: id})
WITH id, e, e[$held] AS held
WHERE held IS NOT NULL
RETURN collect(id) AS ids, collect(held) AS held, collect(coalesce(e[$checked], 0)) AS checked,
       collect(coalesce(e[$level], 0)) AS level
