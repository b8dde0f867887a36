// From the oldest on, so that a kill leaves no hole.
MATCH (page:KbgraphJournal) WHERE page.number < $number
WITH page ORDER BY page.number
CALL (page) { DELETE page } IN TRANSACTIONS OF 1000 ROWS
