// An entity's statements, by its id or any name. A merged one answers with its successor.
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
MATCH (named) ((:!Tracked)-[:MERGED_INTO]->()){0,20} (e:Tracked)
WITH DISTINCT e
MATCH (e)-[r:ATTRIBUTE]->(value)
// A statement keeps the target that the source gave it, which may since have been merged.
WITH e, r, coalesce(head(COLLECT {
  MATCH (value) ((:!Tracked)-[:MERGED_INTO]->()){1,20} (end)
  WHERE NOT EXISTS { (end:!Tracked)-[:MERGED_INTO]->() } RETURN end
}), value) AS value
RETURN e.id AS entity, r.property AS property, r.name AS name,
  coalesce(value.text, value.label, value.id) AS value, value.id AS value_id,
  r.best AS best, r.origin AS origin,
  CASE WHEN value:Entity THEN coalesce(value.label, value.id)
       WHEN value.kind = 'quantity'
       THEN ltrim(value.text, '+') + coalesce(' ' + coalesce(value.unit_label, value.unit), '')
       ELSE coalesce(value.caption, value.text) END AS in_words,
  r.caption AS when,
  COLLECT {
    UNWIND keys(r) AS key
    WITH key WHERE r[key] IS :: LIST<ANY> AND ' ' + r.kbgraph_derived CONTAINS ' ' + key + '='
      AND none(stem IN keys(r) WHERE key IN [stem + '_unit', stem + '_si'])
    UNWIND range(0, size(r[key]) - 1) AS i
    OPTIONAL MATCH (item:Entity {id: r[key][i]})
    RETURN rtrim(replace(key, '_', ' ') + ': ' + coalesce(item.label, toString(r[key][i]))
                 + coalesce(' ' + toStringOrNull(r[key + '_unit'][i]), '')) AS said ORDER BY said
  } AS qualifiers
ORDER BY entity, name, best DESC, coalesce(r.point_in_time, r.start_time, date('0001')) DESC, value
