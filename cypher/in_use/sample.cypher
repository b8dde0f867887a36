// The edges of `share` in 10,007 entities, spread over the store and the same each time.
// A statement counts under its attribute, and under the key of each of its qualifiers.
MATCH (e:Tracked)
WITH e LIMIT $entities
WITH e WHERE id(e) * 7919 % 10007 < $share
MATCH (e)-[r]->(to) WHERE type(r) = 'ATTRIBUTE' OR r.kbgraph_from IS NOT NULL
WITH e, r, to LIMIT $most
// The example is one with names at both ends, where there is one.
WITH r, CASE WHEN e.label IS NOT NULL AND (to:Value OR to.label IS NOT NULL) THEN '0' ELSE '1' END
        + elementId(r) AS ranked
UNWIND CASE WHEN type(r) <> 'ATTRIBUTE' THEN [['type', type(r)]]
  ELSE [['attribute', toStringOrNull(r.property)]] + CASE WHEN r.qualifiers IS NULL THEN []
    ELSE [key IN keys(r) WHERE NOT key IN $ours | ['qualifier', key]] END END AS entry
WITH entry[0] AS kind, entry[1] AS name, count(*) AS count, substring(min(ranked), 1) AS ref
WHERE name IS NOT NULL
OPTIONAL MATCH (p:Property {id: name})
RETURN kind, name, count, ref, p.type IS NOT NULL AS typed
