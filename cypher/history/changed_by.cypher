// Less the entities that an interrupted undo has put back already.
MATCH (run:Run)<-[:IN_RUN]-(change:Change)<-[:CHANGED]-(e:Entity)
WHERE run.id IN $runs AND change.kind <> 'kept' AND NOT EXISTS {
  (e)-[:CHANGED]->(:Change)-[:IN_RUN]->(undo:Run)
  WHERE undo.undoes IN $runs AND undo.undone_by IS NULL
}
RETURN collect(DISTINCT e.id) AS ids
