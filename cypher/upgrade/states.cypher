// With when each source last changed the entity, by that source's own clock.
UNWIND $ids AS id
MATCH (e:Entity {id: id})
RETURN id, [origin IN coalesce(e.sources, []) | [origin, e[$held + origin], e[$checked + origin], COLLECT {
  MATCH (e)-[:CHANGED]->(:Change {origin: origin, kind: 'source'})-[:IN_RUN]->(run:Run)
  WHERE run.command <> 'label' AND run.at IS NOT NULL
  RETURN run.at.epochSeconds
}]] AS states
