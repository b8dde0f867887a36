// The entities flagged as likely to change, the likeliest first.
MATCH (e:Tracked) WHERE e.update_probability >= 0 AND e.predicted_update
WITH e ORDER BY e.update_probability DESC, e.id LIMIT 25 /* $limit */
OPTIONAL MATCH (attribute:Property {id: e.predicted_attribute})
RETURN e.id AS id, e.label AS label, e.update_probability AS update_probability,
  coalesce(attribute.label, e.predicted_attribute) AS likeliest_attribute, e.priority AS priority
ORDER BY update_probability DESC, id
