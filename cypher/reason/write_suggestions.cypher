// Replaces the open suggestions about the entities that were examined.
CALL () {
  MATCH (old:Suggestion {status: 'open'}) WHERE old.entity IN $examined
  DETACH DELETE old
}
UNWIND $rows AS row
MATCH (entity:Entity {id: row.entity}), (value:Entity {id: row.value})
OPTIONAL MATCH (property:Property {id: row.property})
OPTIONAL MATCH (qualifier:Property {id: row.qualifier})
OPTIONAL MATCH (named:Entity {id: row.qualifier_value})
MERGE (suggestion:Suggestion {id: row.id})
SET suggestion += row, suggestion.status = 'open', suggestion.made_at = $at,
  suggestion.label = entity.label, suggestion.name = coalesce(property.label, row.property),
  suggestion.value_label = value.label,
  suggestion.adds = coalesce(qualifier.label, row.qualifier) + ': '
    + coalesce(named.label, toString(row.qualifier_value))
RETURN row.id AS id, row.kind AS kind, row.entity AS entity, entity.label AS label,
  row.property AS property, suggestion.name AS name, row.value AS value,
  value.label AS value_label, row.score AS score, suggestion.adds AS adds,
  row.evidence AS evidence
ORDER BY kind <> 'missing', kind DESC, score DESC
