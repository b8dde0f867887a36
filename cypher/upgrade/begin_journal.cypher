// An empty page stands for all that was written before there was a journal.
OPTIONAL MATCH (page:KbgraphJournal)
DELETE page
WITH count(*) AS cleared
MATCH (marker:Kbgraph)
SET marker.journal = 1
CREATE (:KbgraphJournal {number: 1, token: left(randomUUID(), 8), size: 0, at: 0})
