// Writing first takes the node's lock, so two runs cannot both find the lease free.
MERGE (lease:KbgraphLease {id: 'writer'})
SET lease.asked = datetime.realtime()
RETURN lease.expires > datetime.realtime() AS live, lease.token AS token, lease.host AS host,
       lease.pid AS pid, lease.started AS started, toString(lease.since) AS since
