// Where a source disagrees with your pins and suppressions.
MATCH (e:Entity)-[:HAS_CONFLICT]->(conflict:Conflict)
OPTIONAL MATCH (p:Property {id: conflict.property})
WITH e, conflict, p, [side IN [conflict.ours, conflict.theirs] | [text IN side | coalesce(
  head(COLLECT { MATCH (item:Entity {id: text}) RETURN item.label }),
  head([(e)-[{property: conflict.property}]->(v:Value {text: text}) |
        coalesce(v.caption, ltrim(text, '+') + ' ' + v.unit_label)]),
  text)]] AS words
RETURN e.id AS id, e.label AS label, conflict.property AS property,
       coalesce(p.label, conflict.property) AS name,
       conflict.ours AS ours, conflict.theirs AS theirs, conflict.origin AS origin,
       words[0] AS ours_in_words, words[1] AS theirs_in_words
ORDER BY id, property
