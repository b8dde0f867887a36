// The stored clustering. It counts for nothing once its topics have been deleted.
MATCH (stored:KbgraphTopics)
WHERE EXISTS { (:Topic) }
RETURN stored.fit AS fit
