// What the linker knows of some entities, as columns: those with `ids`, and a page of all.
CALL () {
  UNWIND $ids AS id
  MATCH (e:Entity {id: id}) RETURN e
  UNION ALL
  MATCH (e:Entity) WHERE e.id > $after
  RETURN e ORDER BY e.id LIMIT $page
}
RETURN collect(e.id) AS ids,
  collect(CASE WHEN e:Tracked THEN 'tracked' WHEN e:Gone THEN 'gone' ELSE 'mentioned' END) AS standing,
  collect(CASE WHEN e:Tracked THEN ''
               ELSE coalesce(head([(e)-[:MERGED_INTO]->(other:Entity) | other.id]), '') END) AS merged_into,
  collect(e:Tracked AND e.id CONTAINS 'P'
          AND EXISTS { (p:Property {id: e.id}) WHERE p.datatype IS NOT NULL }) AS is_property,
  collect(coalesce(e.label, '')) AS label,
  collect(coalesce(e.aliases, [])) AS aliases,
  collect(coalesce(e.terms, '{}')) AS terms,
  collect(coalesce(e.description, '')) AS description,
  collect(coalesce(toFloat(e.popularity), 0.0)) AS popularity,
  collect(COUNT { (e)<-[:ATTRIBUTE]-() }) AS links_in
