MATCH (lease:KbgraphLease {id: 'writer', token: $token})
SET lease = {id: 'writer'}
