// Move noted questions onto their entities. As in logs, demand fades by whole hours.
MATCH (question:KbgraphQuestion)
WITH question, question.ids AS ids, question.at AS at LIMIT $limit
DELETE question
WITH collect({ids: ids, at: at}) AS questions, max(at) AS latest
CALL (questions, latest) {
  UNWIND questions AS question
  UNWIND question.ids AS id
  MATCH (named:Entity {id: id})
  WITH question, coalesce(head([(named:!Tracked)-[:MERGED_INTO]->(e:Entity) | e]), named) AS e
  WITH e, collect(question.at) AS times, coalesce(e.demand_at.epochSeconds, latest) AS was
  WITH e, times, was, CASE WHEN latest - was < 3600 THEN was ELSE latest END AS at
  WITH e, at, [time IN [was] + times | (at - time) / 3600 * 3600 / $half_life] AS halvings
  WITH e, at, [h IN halvings | 0.5 ^ CASE WHEN h < 0 THEN 0 WHEN h < $most THEN h ELSE $most END] AS left
  WITH e, at, head(left) AS kept, reduce(sum = 0.0, each IN tail(left) | sum + each) AS added
  SET e.demand = coalesce(e.demand, 0.0) * kept + added,
      e.demand_asked = coalesce(e.demand_asked, 0.0) * kept + added,
      e.demand_at = datetime({epochSeconds: at})
}
MATCH (ledger:Log {id: 'ledger'})
SET ledger.last_asked = coalesce(latest, ledger.last_asked)
RETURN size(questions) AS questions
