MATCH (lease:KbgraphLease {id: 'writer'})
SET lease.asked = datetime.realtime()
WITH lease WHERE lease.token = $token
SET lease.expires = datetime.realtime() + duration({seconds: $seconds})
RETURN lease.token AS token
