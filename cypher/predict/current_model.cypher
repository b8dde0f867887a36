MATCH (model:Model {current: true}) WHERE model.kind IN ['default', 'paper']
RETURN model.id AS id, model.kind AS kind, model.threshold AS threshold
