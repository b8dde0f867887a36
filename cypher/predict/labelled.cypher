// The entities that have been checked since their first sight, and so have a label to learn from.
MATCH (e:Tracked) WHERE size(e.checks) > 1
RETURN collect(e.id) AS ids
