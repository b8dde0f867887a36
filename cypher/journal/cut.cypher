// Only a beginning is ever pruned. Its last page stays, empty, for a reader who has got that far.
OPTIONAL MATCH (young:KbgraphJournal) WHERE young.at > $before
WITH min(young.number) AS first_kept
MATCH (page:KbgraphJournal) WHERE first_kept IS NULL OR page.number < first_kept
WITH page ORDER BY page.number DESC LIMIT 1
REMOVE page.entries
RETURN page.number AS number
