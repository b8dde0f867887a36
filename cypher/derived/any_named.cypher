RETURN EXISTS { (e:Entity) WHERE e.id IN $ids AND e.label IS NOT NULL } AS found
