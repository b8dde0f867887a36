// An entity, by its id or any name, with its statements and what links to it: a picture in Browser.
WITH "Q42" /* $id, for example */ AS wanted
CALL (wanted) {
  MATCH (named:Entity {id: wanted}) RETURN named, 0 AS rank
  UNION
  MATCH (named:Entity {label_key: toLower(wanted)})
  RETURN named, CASE WHEN named:Tracked THEN 1 ELSE 3 END AS rank
  UNION
  WITH '"' + replace(replace(wanted, '\\', '\\\\'), '"', '\\"') + '"' AS phrase
  CALL db.index.fulltext.queryNodes('kbgraph_names', phrase) YIELD node AS named
  WHERE any(name IN [named.label] + coalesce(named.names, []) WHERE toLower(toString(name)) = toLower(wanted))
  RETURN named, CASE WHEN named:Tracked THEN 2 ELSE 3 END AS rank
}
WITH rank, collect(named) AS equals ORDER BY rank LIMIT 1
UNWIND equals AS named
MATCH (named)-[statement:ATTRIBUTE]-(other)
RETURN named AS entity, statement, other
// What the limit cuts is first what links here, then external ids, then what has no name.
ORDER BY startNode(statement) <> entity, other.code IS NOT NULL, other:Entity AND other.label IS NULL
LIMIT 100 /* $limit */
