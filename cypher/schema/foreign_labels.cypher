// Labels of ours that somebody else uses. With the marker there, another kbgraph just made them.
OPTIONAL MATCH (n:Entity|Tracked|Gone|Value|RetiredValue|Property|Topic|Change|Run|Conflict|Model
                |Log|Story|Scene|StoryThing|Suggestion)
WHERE NOT EXISTS { (:Kbgraph) }
RETURN labels(n) AS labels LIMIT 1
