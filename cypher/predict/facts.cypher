// What the sources say now of these entities, as columns. `statement_of` counts from 0 in `ids`.
// Pins and the user's own edges are left out: they say nothing of what a source will do.
UNWIND $ids AS id
MATCH (e:Entity {id: id}) WHERE e.checks IS NOT NULL
WITH collect(e) AS entities
CALL (entities) {
  UNWIND range(0, size(entities) - 1) AS i
  WITH i, entities[i] AS e
  WITH i, e, e.sources AS sources
  MATCH (e)-[r:ATTRIBUTE|DEPRECATED_ATTRIBUTE|SUPPRESSED_ATTRIBUTE]->(target)
  WHERE r.origin IN sources
  RETURN collect(i) AS statement_of, collect(r.property) AS properties,
    collect(toString(coalesce(CASE WHEN target:Entity THEN target.id END, target.text, ''))) AS values,
    collect(CASE WHEN r.qualifiers CONTAINS '"time"' THEN r.qualifiers ELSE '' END) AS qualifiers
}
RETURN [e IN entities | e.id] AS ids,
  [e IN entities | CASE WHEN $history THEN e.checks ELSE e.checks[-1..] END] AS checks,
  [e IN entities | [source IN coalesce(e.sources, []) | coalesce(e[$terms + source], '[]')]] AS terms,
  [e IN entities | coalesce(e[$held + e.sources[0]], '')] AS states,
  statement_of, properties, values, qualifiers
