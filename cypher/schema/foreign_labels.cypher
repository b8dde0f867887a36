// Labels of ours that somebody else uses. With the marker there, another kbgraph just made them.
CALL db.labels() YIELD label
WHERE label IN ['Entity', 'Tracked', 'Gone', 'Value', 'RetiredValue', 'Property', 'Topic', 'Change',
                'Run', 'Conflict', 'Model', 'Log', 'Story', 'Scene', 'StoryThing', 'Suggestion']
  AND NOT EXISTS { (:Kbgraph) }
RETURN collect(label) AS labels
