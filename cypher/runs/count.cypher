MATCH (run:Run {id: $run})
SET run.edited = run.edited + $edited, run.began = run.began + $began
