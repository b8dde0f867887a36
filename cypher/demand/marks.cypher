MATCH (log:Log) WHERE log.length IS NOT NULL
RETURN log.id AS id, log.length AS length, log.lines AS lines, log.linked AS linked,
  log.read AS read, log.at AS at, log.waiting AS waiting
