MATCH (model:Model) WHERE model.kind IN ['default', 'paper']
RETURN max(model.trained_at.epochSeconds) AS trained_at
