MATCH (suggestion:Suggestion {id: $id})
RETURN suggestion {.kind, .entity, .property, .value, .score} AS suggestion
