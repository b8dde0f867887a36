UNWIND $marks AS mark
MERGE (log:Log {id: mark[0]})
SET log.length = mark[1]
