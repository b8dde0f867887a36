// What somebody has set since it was read is left as they set it.
UNWIND $rows AS row
MATCH (e:Entity {id: row.id})
SET e.sources = e.sources
WITH e, row
WHERE all(key IN keys(row.old) WHERE coalesce(e[key] = row.old[key], e[key] IS NULL AND row.old[key] IS NULL))
SET e += row.new
