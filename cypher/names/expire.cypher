MATCH (n:Entity|Property) WHERE n.named_at > 0
CALL (n) { SET n.named_at = 0 } IN TRANSACTIONS OF 20000 ROWS
