MATCH (ledger:Log {id: 'ledger'})
RETURN ledger.state AS state
