RETURN NOT EXISTS { ()-->() } AND NOT EXISTS {
  MATCH (n)
  WHERE size(labels(n)) <> 1
     OR NOT (n:Kbgraph|KbgraphLease|KbgraphSource|KbgraphJournal|Run|Property OR n:Entity AND all(
       key IN keys(n) WHERE key IN ['id', 'label', 'label_key', 'named_at', 'in_qualifiers']))
} AS empty
