RETURN EXISTS { (:!Kbgraph&!KbgraphLease) } AS held
