// For each topic, how many entities are flagged and how many changes to expect in one window.
MATCH (topic:Topic)<-[:PART_OF]-(:Topic)<-[:IN_TOPIC]-(e:Tracked)
RETURN topic.id AS topic, topic.name AS name, count(e) AS entities,
  count(CASE WHEN e.predicted_update THEN 1 END) AS flagged,
  round(toFloat(sum(e.update_probability)), 1) AS expected_changes
ORDER BY flagged DESC, topic
