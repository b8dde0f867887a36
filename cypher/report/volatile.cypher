// The attributes that the sources changed most often.
MATCH (change:Change {kind: 'source'})
UNWIND change.attributes AS attribute
WITH attribute, count(*) AS changes ORDER BY changes DESC, attribute LIMIT $size
OPTIONAL MATCH (property:Property {id: attribute}) WHERE property.label <> attribute
RETURN coalesce(property.label + ' (' + attribute + ')', attribute) AS name, changes
