MATCH (lease:KbgraphLease {id: 'writer'})
WHERE lease.token <> $token
RETURN lease.expires > datetime.realtime() AS live, toString(lease.expires) AS expires,
       lease.host AS host, lease.pid AS pid, lease.started AS started, toString(lease.since) AS since
