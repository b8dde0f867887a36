// Entities with a newer revision that waits out the vandalism hold-back.
MATCH (e:Tracked) WHERE e.held_back IS NOT NULL
RETURN e.id AS id, e.label AS label, e.revision AS revision, e.held_back AS waiting
ORDER BY id
