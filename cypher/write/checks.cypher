// A source's own clock never runs back. `checks` joins the clocks of all the entity's sources.
// Of checks less than a day apart only the newest is kept, so that an hourly sync stays compact.
UNWIND $ids AS id
MATCH (e:Entity {id: id})
WITH e, e.checks AS checks, coalesce(e[$checked], 0) >= $at AS again
WITH e, checks, again, checks[-1] > $at AND NOT again AS earlier
WITH e, checks, again, earlier, CASE WHEN checks[-1] > $at THEN checks[-1] ELSE $at END AS last,
     CASE WHEN $changed AND NOT earlier THEN checks[-1] ELSE e.changed_since END AS changed_since
WITH e, checks, again, earlier, changed_since,
     ($changed AND NOT earlier) OR coalesce(changed_since >= last - $window, false) AS lately
SET e += CASE WHEN again THEN $level WHEN checks[-1] > $at THEN $own ELSE $stamps END,
    e.checks = CASE WHEN again OR checks[-1] = $at THEN checks
                    WHEN earlier THEN [c IN checks WHERE c < $at] + $at + [c IN checks WHERE c > $at]
                    WHEN checks[-2] > $at - 86400 THEN checks[..-1] + $at
                    ELSE checks + $at END
// Most entities need no more than that.
WITH * WHERE $changed OR again OR earlier OR e.priority > 0
             OR NOT coalesce(e.changed_last_window = lately, false)
SET e.changed_last_window = lately
FOREACH (_ IN CASE WHEN $changed THEN [1] END |
  SET e.changes = e.changes + 1, e.changed_since = changed_since)
FOREACH (_ IN CASE WHEN earlier AND $at < checks[0] THEN [1] END |
  SET e.first_seen = $stamps.checked_at)
// No time has passed, and yet the next sync should take other entities.
FOREACH (_ IN CASE WHEN again THEN [1] END | SET e.rechecks = coalesce(e.rechecks, 0) + 1)
FOREACH (_ IN CASE WHEN e.priority > 0 THEN [1] END | SET e.priority = 0.0)
