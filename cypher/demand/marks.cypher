MATCH (log:Log)
RETURN log.id AS id, log.length AS length
