CALL () {
  MATCH (v:Value) WHERE v.written IS NOT NULL
    AND COUNT { (v)<-[r:ATTRIBUTE|DEPRECATED_ATTRIBUTE|SUPPRESSED_ATTRIBUTE]-(:Entity) WHERE r.origin IS NOT NULL } <> 1
  RETURN 'a value that is not owned by exactly one statement' AS problem, v.text AS example
  UNION ALL
  MATCH (e:Entity)-[r:ATTRIBUTE|DEPRECATED_ATTRIBUTE|SUPPRESSED_ATTRIBUTE]->()
  WHERE r.origin IN e.sources
  WITH r.property AS property, r.name AS name, min(e.id) AS example
  WHERE NOT EXISTS { (:Property {id: property, label: name}) }
  RETURN 'a statement whose name is not that of its property' AS problem, example
  UNION ALL
  MATCH (e:Entity) WHERE (e.sources IS NOT NULL) <> (e:Tracked XOR e:Gone)
  RETURN 'an entity whose labels do not fit its sources' AS problem, e.id AS example
}
RETURN problem, count(*) AS count, min(example) AS example
