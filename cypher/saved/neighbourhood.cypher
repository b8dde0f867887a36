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
WITH named, statement, other
ORDER BY statement.best DESC, other:Entity AND other.label IS NULL,
  coalesce(statement.point_in_time, statement.start_time, date('0001')) DESC
WITH named, startNode(statement) <> named AS inward, statement.property AS property,
  collect([statement, other]) AS series
UNWIND range(0, size(series) - 1) AS place
WITH named AS entity, inward, place, series[place][0] AS statement, series[place][1] AS other
// What the limit cuts is first a property's further values and those that are not best, then
// external ids, then what links here.
RETURN entity, statement, other
ORDER BY place >= 5 /* $per_property */ OR NOT statement.best, other.code IS NOT NULL, inward, place
LIMIT 100 /* $limit */
