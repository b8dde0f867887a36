// Replaces the open suggestions about the entities that were examined.
CALL () {
  MATCH (old:Suggestion {status: 'open'}) WHERE old.entity IN $examined
  DETACH DELETE old
}
UNWIND $rows AS row
MATCH (entity:Entity {id: row.entity}), (value:Entity {id: row.value})
OPTIONAL MATCH (property:Property {id: row.property})
MERGE (suggestion:Suggestion {id: row.id})
SET suggestion += row, suggestion.status = 'open', suggestion.made_at = $at,
  suggestion.label = entity.label, suggestion.name = coalesce(property.label, row.property),
  suggestion.value_label = value.label
RETURN row.id AS id, row.kind AS kind, row.entity AS entity, entity.label AS label,
  row.property AS property, suggestion.name AS name, row.value AS value,
  value.label AS value_label, row.score AS score
ORDER BY kind DESC, score DESC
