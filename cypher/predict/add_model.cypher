// Earlier models stay, with their metrics, as a record. Their times can tie, so they are numbered.
OPTIONAL MATCH (old:Model) WHERE old.kind IN ['default', 'paper']
WITH coalesce(max(old.trained_order), 0) AS last
CREATE (model:Model)
SET model = $model, model.trained_order = last + 1
