// Whoever adds to demand holds this lock, and so none overwrites what another has added.
MERGE (ledger:Log {id: 'ledger'})
SET ledger.levelled = coalesce(ledger.levelled, 0)
