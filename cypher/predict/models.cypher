// The predictors, the newest first.
MATCH (model:Model)
WHERE model.kind IN ['default', 'paper'] AND model.trained_until IS NOT NULL
  AND (model.current OR NOT $only_current)
WITH model ORDER BY coalesce(model.trained_order, 0) DESC, model.trained_at DESC
RETURN model {
  .*,
  trained_at: model.trained_at.epochSeconds,
  trained_until: model.trained_until.epochSeconds
} AS model
