// The entities whose statements use one of these properties, also as a qualifier.
MATCH (e:Entity)-[r:ATTRIBUTE|DEPRECATED_ATTRIBUTE|SUPPRESSED_ATTRIBUTE]->()
WHERE $properties[toString(r.property)]
   OR (r.qualifiers IS NOT NULL
       AND any(part IN split(r.qualifiers, '":[') WHERE $properties[split(right(part, 120), '"')[-1]]))
RETURN collect(DISTINCT e.id) AS ids
