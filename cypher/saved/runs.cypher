// The last runs, and how many entities each edited.
MATCH (run:Run) WHERE run.id IS NOT NULL
RETURN run.id AS run, run.at AS at, run.command AS command, run.origin AS origin,
       run.outcome AS outcome, run.edited AS edited, run.undone_by AS undone_by
ORDER BY run.id DESC LIMIT 20 /* $limit */
