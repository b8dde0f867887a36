// A label that the user put there first is not listed as derived, and so stays theirs.
UNWIND $rows AS row
MATCH (e:Entity {id: row[0]})
WITH e, [label IN row[1] WHERE NOT label IN labels(e)] AS new WHERE size(new) > 0
SET e:$(new),
    e.kbgraph_derived = ltrim(reduce(mark = coalesce(e.kbgraph_derived, ''), label IN new | mark + ' :' + label))
