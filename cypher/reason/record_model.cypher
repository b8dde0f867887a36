MERGE (model:Model {id: $model.id})
SET model = $model
