// Of the entities checked since they were scored, flagged or not, how many had changed.
MATCH (e:Tracked) WHERE e.checked_at > e.scored_at
WITH e, EXISTS {
  (e)-[:CHANGED]->(change:Change {kind: 'source'}) WHERE change.at > e.scored_at
} AS changed
WITH e.predicted_update AS predicted_update, count(e) AS checked,
  count(CASE WHEN changed THEN 1 END) AS changed, avg(e.update_probability) AS mean_probability
RETURN predicted_update, checked, changed, toFloat(changed) / checked AS share_changed,
  mean_probability
ORDER BY predicted_update DESC
