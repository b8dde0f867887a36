// With no entity left, no qualifier mentions anything.
MATCH (e:Entity {in_qualifiers: true})
WHERE NOT EXISTS { (:Tracked) } AND size(labels(e)) = 1 AND NOT EXISTS { (e)--() }
  AND all(key IN keys(e) WHERE key IN ['id', 'label', 'label_key', 'named_at', 'in_qualifiers', 'kbgraph_derived',
                                         'demand', 'demand_at', 'demand_asked']
                              OR ' ' + coalesce(e.kbgraph_derived, '') CONTAINS ' ' + key + '=')
CALL (e) { DELETE e } IN TRANSACTIONS OF 20000 ROWS
