// The index of names holds only words, so a name such as `!!!` takes a scan.
MATCH (e:Tracked) WHERE $name IN [] + e.names
RETURN 0 AS rank, e.id AS id, coalesce(e.description, e.label) AS about
ORDER BY size(id), id LIMIT 20
