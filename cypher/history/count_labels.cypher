MATCH (e:Tracked) WHERE size(e.checks) > 1
WITH e.checks AS checks,
     [(e)-[:CHANGED]->(change:Change {kind: 'source'}) | change.at.epochSeconds] AS changes
UNWIND range(1, size(checks) - 1) AS i
WITH checks[i] / 86400 AS day, any(at IN changes WHERE checks[i - 1] < at <= checks[i]) AS changed
WITH day, count(*) AS checked, sum(toInteger(changed)) AS changed
RETURN date(datetime({epochSeconds: day * 86400})) AS day, checked, changed
ORDER BY day
