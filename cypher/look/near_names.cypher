CALL db.index.fulltext.queryNodes('kbgraph_names', $search, {limit: 200}) YIELD node AS e
RETURN e.id AS id, e.label AS label,
       [name IN [coalesce(e.label, e.id)] + coalesce(e.names, []) | toString(name)] AS names
