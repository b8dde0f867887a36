// A new node takes no lock that a writer could hold.
CREATE (:KbgraphQuestion {ids: $ids, at: $at})
RETURN EXISTS { (lease:KbgraphLease {id: 'writer'}) WHERE lease.token IS NOT NULL } AS writing
