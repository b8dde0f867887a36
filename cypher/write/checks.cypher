// Of checks less than a day apart only the newest is kept, so that an hourly sync stays compact.
UNWIND $ids AS id
MATCH (e:Entity {id: id})
WITH e, e.checks AS checks
WITH e, checks, CASE WHEN $changed THEN checks[-1] ELSE e.changed_since END AS changed_since
SET e += CASE WHEN checks[-1] > $at THEN {} ELSE $stamps END,
    e.checks = CASE WHEN checks[-1] >= $at THEN checks
                    WHEN checks[-2] > $at - 86400 THEN checks[..-1] + $at
                    ELSE checks + $at END,
    e.changed_last_window = $changed OR coalesce(changed_since >= $at - $window, false)
FOREACH (_ IN CASE WHEN $changed THEN [1] END |
  SET e.changes = e.changes + 1, e.changed_since = changed_since)
// No time has passed, and yet the next sync should take other entities.
FOREACH (_ IN CASE WHEN checks[-1] >= $at THEN [1] END |
  SET e.rechecks = coalesce(e.rechecks, 0) + 1)
FOREACH (_ IN CASE WHEN e.priority > 0 THEN [1] END | SET e.priority = 0.0)
