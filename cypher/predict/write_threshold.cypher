MATCH (model:Model {id: $id})
SET model.threshold = $threshold
