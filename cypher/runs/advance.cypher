MATCH (run:Run {id: $run}) WHERE run.batches < $batch
SET run.batches = $batch, run.edited = run.edited + $edited, run.began = run.began + $began
RETURN run.id AS id
