MATCH (suggestion:Suggestion {id: $id})
RETURN suggestion {.kind, .entity, .property, .value, .score, .qualifier, .qualifier_value,
  .qualifiers} AS suggestion
