MATCH (run:Run {id: $run}) WHERE run.batches < $batch
SET run.batches = $batch
RETURN run.id AS id
