// Some tracked entities, spread over the store and the same each time, at a bounded cost.
MATCH (e:Tracked)
WITH e LIMIT 100000
WITH e ORDER BY id(e) * 7919 % 10007, e.id LIMIT $size
RETURN collect(e.id) AS ids
