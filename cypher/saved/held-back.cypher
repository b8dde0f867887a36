// Entities with a newer revision that is held back in case it is vandalism.
MATCH (e:Tracked) WHERE e.held_back IS NOT NULL
RETURN e.id AS id, e.label AS label, e.revision AS revision, e.held_back AS waiting
ORDER BY id
