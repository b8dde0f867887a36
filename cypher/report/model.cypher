// The current predictor's validation, and how many entities it has flagged.
MATCH (model:Model {current: true}) WHERE model.kind IN ['default', 'paper']
RETURN model.metrics AS metrics, COUNT { (e:Tracked WHERE e.predicted_update) } AS flagged
