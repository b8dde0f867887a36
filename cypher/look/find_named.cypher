// The index finds every name that holds these words. Only a whole name counts.
CALL db.index.fulltext.queryNodes('kbgraph_names', $search) YIELD node AS e
WHERE any(name IN [] + e.names WHERE toLower(toStringOrNull(name)) = toLower($name))
RETURN CASE WHEN any(key IN keys(e) WHERE key STARTS WITH 'label_'
                     AND toLower(toStringOrNull(e[key])) = toLower($name)) THEN 0 ELSE 1 END AS rank,
       e.id AS id, coalesce(e.description, e.label) AS about
ORDER BY rank, size(id), id LIMIT 20
