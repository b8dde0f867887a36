// Of the entities checked since they were scored, flagged or not, how many had changed.
MATCH (e:Tracked)
// A check has its snapshot's date, which may be earlier than the scoring that it follows.
WITH e, coalesce(e.scored_check, e.scored_at.epochSeconds) AS known
WHERE e.checks[-1] > known
WITH e, EXISTS {
  (e)-[:CHANGED]->(change:Change {kind: 'source'}) WHERE change.at.epochSeconds > known
} AS changed
WITH e.predicted_update AS predicted_update, count(e) AS checked,
  count(CASE WHEN changed THEN 1 END) AS changed, avg(e.update_probability) AS mean_probability
RETURN predicted_update, checked, changed, toFloat(changed) / checked AS share_changed,
  mean_probability
ORDER BY predicted_update DESC
