// The entities with these words in a label or an alias, in any kept language.
WITH "Douglas Adams" /* $name, for example */ AS wanted
// In quotes, nothing is Lucene's syntax.
WITH wanted, '"' + replace(replace(wanted, '\\', '\\\\'), '"', '\\"') + '"' AS phrase
CALL db.index.fulltext.queryNodes('kbgraph_names', phrase) YIELD node AS e, score
WITH e, score, any(name IN [e.label] + coalesce(e.names, []) WHERE toLower(toString(name)) = toLower(wanted)) AS whole
RETURN e.id AS id, e.label AS label, e.description AS description, e:Tracked AS tracked
ORDER BY whole DESC, tracked DESC, score DESC, id
LIMIT 25 /* $limit */
