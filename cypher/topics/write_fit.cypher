MERGE (stored:KbgraphTopics)
SET stored.fit = $fit
