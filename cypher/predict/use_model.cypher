// Make this predictor the current one.
MATCH (old:Model) WHERE old.kind IN ['default', 'paper']
FOREACH (_ IN CASE WHEN old.current THEN [1] ELSE [] END |
  SET old.current = false, old.pinned = false)
WITH coalesce(max(old.used_order), 0) AS last
MATCH (model:Model {id: $id})
SET model.current = true, model.pinned = $pinned, model.setting = $setting,
  model.used_order = last + 1
