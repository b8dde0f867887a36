UNWIND $rows AS row
MATCH (e:Entity {id: row.id})
RETURN e.id AS id, labels(e) AS labels,
  [key IN keys(e) WHERE (key STARTS WITH 'label_' AND key <> 'label_key') OR key IN ['names', 'kbgraph_derived'] | [key, e[key]]] AS node,
  [origin IN coalesce(e.sources, []) + $pin | [origin, e[$terms + origin]]] AS copies,
  COLLECT {
    MATCH (e)-[r:ATTRIBUTE|DEPRECATED_ATTRIBUTE|SUPPRESSED_ATTRIBUTE|RETIRED_ATTRIBUTE]->(t)
    WHERE (row.properties IS NULL OR r.property IN row.properties) AND r.origin IS :: STRING NOT NULL
    RETURN [elementId(r), elementId(t), type(r), r {.*, references: null},
            CASE WHEN t:Entity THEN t.id ELSE properties(t) END]
  } AS edges,
  COLLECT {
    MATCH (e)-[d:!ATTRIBUTE]->(t)
    WHERE d.kbgraph_from IS NOT NULL AND (row.properties IS NULL OR d.kbgraph_from IN row.properties)
    RETURN [elementId(d), type(d), d.kbgraph_from, elementId(t), size(keys(d)) > 1]
  } AS directs
