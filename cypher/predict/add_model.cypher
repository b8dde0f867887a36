// Earlier models stay, with their metrics, as a record.
OPTIONAL MATCH (old:Model {current: true}) WHERE $model.current AND old.kind IN ['default', 'paper']
SET old.current = false
WITH count(old) AS replaced
CREATE (model:Model)
SET model = $model
