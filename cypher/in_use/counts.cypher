// The whole count store: each label, each type, and each type with the label at one end.
CALL db.stats.retrieve('GRAPH COUNTS') YIELD data
RETURN [n IN data.nodes WHERE n.label IS NOT NULL AND n.count > 0 | [n.label, n.count]] AS labels,
       [r IN data.relationships WHERE r.relationshipType IS NOT NULL AND r.count > 0
        | [r.relationshipType, r.startLabel, r.endLabel, r.count]] AS types
