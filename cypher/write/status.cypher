// A prediction, a vector or a topic describes a tracked entity only.
UNWIND $rows AS row
MATCH (e:Entity {id: row.id})
REMOVE e:Tracked:Gone
FOREACH (_ IN CASE row.status WHEN 'Tracked' THEN [1] END | SET e:Tracked)
FOREACH (_ IN CASE row.status WHEN 'Gone' THEN [1] END | SET e:Gone)
FOREACH (_ IN CASE WHEN row.status <> 'Tracked' THEN [1] END |
  REMOVE e.update_probability, e.predicted_update, e.predicted_attribute, e.priority,
         e.scored_at, e.scored_check, e.score_stamp, e.kbgraph_text, e.kbgraph_vector
  FOREACH (topic IN [(e)-[r:IN_TOPIC]->(:Topic) | r] | DELETE topic))
FOREACH (_ IN CASE row.status WHEN '' THEN [1] END |
  REMOVE e.first_seen, e.checked_at, e.checks, e.changes, e.changed_since, e.changed_last_window,
         e.rechecks, e.pruned_to, e.change_rate, e.expected_demand)
// While it has a name it can be asked about, and its demand goes on.
FOREACH (_ IN CASE WHEN row.status = '' AND e.label IS NULL THEN [1] END |
  REMOVE e.demand, e.demand_at, e.demand_asked)
