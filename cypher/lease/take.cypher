MATCH (lease:KbgraphLease {id: 'writer'})
SET lease += $holder,
    lease.since = datetime.truncate('second'),
    lease.expires = datetime.realtime() + duration({seconds: $seconds})
