// The terms of those that are tracked, and the text that each was last embedded from.
UNWIND $ids AS id
MATCH (e:Entity {id: id}) WHERE e:Tracked
RETURN collect([
  CASE WHEN e.kbgraph_vector IS NOT NULL THEN e.kbgraph_text END, e.id, toStringOrNull(e.summary),
  toStringOrNull(e.description), toStringOrNull(e.label), e.terms
]) AS rows
