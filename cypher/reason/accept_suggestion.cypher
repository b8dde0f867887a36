MATCH (suggestion:Suggestion {id: $id})
SET suggestion.status = 'accepted'
