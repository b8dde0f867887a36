MATCH (:Run {id: $run})<-[:IN_RUN]-(change:Change)<-[:CHANGED]-(e:Entity)
WHERE change.kind <> 'kept'
  AND NOT EXISTS { (e)-[:CHANGED]->(:Change)-[:IN_RUN]->(:Run {undoes: $run}) }
RETURN collect(DISTINCT e.id) AS ids
