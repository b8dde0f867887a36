MATCH (:Run {id: $run})<-[:IN_RUN]-(:Change)<-[:CHANGED]-(e:Entity)
WHERE NOT EXISTS { (e)-[:CHANGED]->(:Change)-[:IN_RUN]->(:Run {undoes: $run}) }
RETURN collect(DISTINCT e.id) AS ids
