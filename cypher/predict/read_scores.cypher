// These entities' scores, as columns; -1 stands for none.
// A stamp moves with the model, and with every check or edit of its entity.
UNWIND $ids AS id
MATCH (e:Entity {id: id})
WITH e, e.checks AS checks, COUNT { (e)-[:CHANGED]->() } AS edits
RETURN [pair IN collect([e.label]) | pair[0]] AS labels,
  collect(checks[0]) AS first_check,
  collect(checks[-1]) AS last_check,
  collect(size(checks)) AS checks,
  collect(coalesce(e.changes, 0)) AS changes,
  collect($model + checks[-1] * 1048576 + size(checks) * 1024 + edits) AS stamp,
  collect(coalesce(e.score_stamp, -1)) AS scored_stamp,
  collect(coalesce(e.change_rate, -1.0)) AS rate,
  collect(coalesce(e.expected_demand, -1.0)) AS demand,
  collect(coalesce(e.priority, -1.0)) AS priority,
  collect(coalesce(e.predicted_update, false)) AS flagged
