// The entities whose statements use one of these properties, also as a qualifier, or these units.
MATCH (e:Entity)-[r:ATTRIBUTE|DEPRECATED_ATTRIBUTE|SUPPRESSED_ATTRIBUTE]->(t)
WHERE $properties[toString(r.property)]
   OR (size($units) > 0 AND t.unit IN $units)
   OR any(unit IN $units WHERE r.qualifiers CONTAINS unit + '"')
   OR (r.qualifiers IS NOT NULL
       AND any(part IN split(r.qualifiers, '":[') WHERE $properties[split(right(part, 120), '"')[-1]]))
RETURN collect(DISTINCT e.id) AS ids
