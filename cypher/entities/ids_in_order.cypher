// The tracked ids of one source or of all, the shortest first, so that Q9 comes before Q10.
MATCH (e:Tracked) WHERE $origin IS NULL OR $origin IN e.sources
WITH e.id AS id ORDER BY size(id), id
WITH collect(id) AS ids
UNWIND range(0, size(ids) - 1, $page) AS start
RETURN ids[start..start + $page] AS ids
