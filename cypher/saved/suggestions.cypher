// The missing facts, missing qualifiers and doubts of `reason suggest`, the surest first.
MATCH (suggestion:Suggestion {status: "open" /* $status */})
RETURN suggestion.id AS id, suggestion.kind AS kind, suggestion.entity AS entity,
  suggestion.label AS label, suggestion.property AS property, suggestion.name AS name,
  suggestion.value AS value, suggestion.value_label AS value_label, suggestion.score AS score,
  suggestion.adds AS adds, suggestion.evidence AS evidence
ORDER BY score DESC, id
LIMIT 50 /* $limit */
