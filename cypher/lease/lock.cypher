// Writing first takes the node's lock, so two runs cannot both find the lease free.
MERGE (lease:KbgraphLease {id: 'writer'})
SET lease.asked = datetime.realtime()
