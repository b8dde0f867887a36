MATCH (run:Run {id: $run})
SET run += $properties
