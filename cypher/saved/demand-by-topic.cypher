// Each topic's share of the demand, beside its share of the entities.
MATCH (e:Tracked)-[:IN_TOPIC]->(:Topic)-[:PART_OF]->(topic:Topic)
WITH topic, count(e) AS entities, sum(coalesce(e.demand, 0.0)) AS demand
WITH collect({topic: topic, entities: entities, demand: demand}) AS rows,
  sum(entities) AS all_entities, sum(demand) AS all_demand
UNWIND rows AS row
RETURN row.topic.id AS id, row.topic.name AS name, row.entities AS entities, row.demand AS demand,
  CASE WHEN all_demand > 0 THEN row.demand / all_demand ELSE 0.0 END AS share_of_demand,
  toFloat(row.entities) / all_entities AS share_of_entities
ORDER BY demand DESC, id
