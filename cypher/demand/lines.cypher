MATCH (log:Log) WHERE log.lines > 0
WITH log ORDER BY log.read
RETURN log.id AS id, log.fingerprints AS fingerprints
