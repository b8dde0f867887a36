// The entities that are most asked about and likeliest to be stale.
MATCH (e:Tracked) WHERE e.demand > 0
WITH e, (datetime().epochSeconds - e.checked_at.epochSeconds) / 86400.0 AS age
WITH e, CASE WHEN age > 0 THEN age ELSE 0.0 END AS age
// Change rates come from `kbgraph score`. Until it has run, age alone stands for staleness.
WITH e, age, 1 - exp(-e.change_rate * age) AS stale_chance
RETURN e.id AS id, e.label AS label, e.demand AS demand, round(age, 1) AS days_since_check,
  stale_chance
ORDER BY demand * coalesce(stale_chance, age / (age + 90)) DESC, demand DESC, id
LIMIT 25 /* $limit */
