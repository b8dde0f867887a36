// What the sources say now of these entities, as columns. `statement_of` counts from 0 in `ids`.
// Pins and the user's own edges are left out: they say nothing of what a source will do.
// Many statements share a target, so each is read once: `values` runs beside `targets`.
UNWIND $ids AS id
MATCH (e:Entity {id: id}) WHERE e.checks IS NOT NULL
WITH collect(e) AS entities
CALL (entities) {
  UNWIND range(0, size(entities) - 1) AS i
  WITH i, entities[i] AS e
  WITH i, e, e.sources AS sources, e.sources[0] AS first
  MATCH (e)-[r:ATTRIBUTE|DEPRECATED_ATTRIBUTE|SUPPRESSED_ATTRIBUTE]->(target)
  WHERE r.origin = first OR r.origin IN sources // the first test is the quicker
  RETURN collect(i) AS statement_of, collect(r.property) AS properties,
    collect(id(target)) AS target_of, collect(DISTINCT target) AS targets,
    collect(CASE WHEN r.qualifiers CONTAINS '"time"' THEN r.qualifiers ELSE '' END) AS qualifiers
}
RETURN [e IN entities | e.id] AS ids,
  [e IN entities | CASE WHEN $history THEN e.checks ELSE e.checks[-1..] END] AS checks,
  [e IN entities | [source IN coalesce(e.sources, []) | coalesce(e[$terms + source], '[]')]] AS terms,
  [e IN entities | coalesce(e[$held + e.sources[0]], '')] AS states,
  statement_of, properties, qualifiers, target_of, [t IN targets | id(t)] AS targets,
  [t IN targets | toString(coalesce(CASE WHEN t:Entity THEN t.id END, t.text, ''))] AS values
