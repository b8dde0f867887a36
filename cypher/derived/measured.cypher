// The entities with a quantity in one of these units, also in a qualifier.
CALL () {
  MATCH (t:Value) WHERE t.unit IN $units
  MATCH (e:Entity)-[:ATTRIBUTE|DEPRECATED_ATTRIBUTE|SUPPRESSED_ATTRIBUTE]->(t)
  RETURN e
  UNION ALL
  MATCH (e)-[r:ATTRIBUTE|DEPRECATED_ATTRIBUTE|SUPPRESSED_ATTRIBUTE]->()
  WHERE r.qualifiers CONTAINS '"unit"'
  WITH e, r.qualifiers AS qualifiers
  WHERE e:Entity AND any(unit IN $units WHERE qualifiers CONTAINS unit + '"')
  RETURN e
}
RETURN collect(DISTINCT e.id) AS ids
