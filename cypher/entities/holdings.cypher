UNWIND $ids AS id
MATCH (e:Entity {id: id})
WITH id, e[$held] AS held, e[$checked] AS checked
WHERE held IS NOT NULL
RETURN collect(id) AS ids, collect(held) AS held, collect(checked) AS checked
