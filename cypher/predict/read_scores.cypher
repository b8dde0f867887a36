// These entities' scores, as columns; -1 stands for none.
// A stamp moves with the model, and with every check or edit of its entity.
UNWIND $ids AS id
MATCH (e:Entity {id: id})
WITH e, e.checks AS checks, COUNT { (e)-[:CHANGED]->() } AS edits
RETURN [pair IN collect([e.label]) | pair[0]] AS labels,
  collect($model + checks[-1] * 1048576 + size(checks) * 1024 + edits) AS stamp,
  collect(coalesce(e.score_stamp, -1)) AS scored_stamp,
  collect(coalesce(e.priority, -1.0)) AS priority,
  collect(coalesce(e.predicted_update, false)) AS flagged
