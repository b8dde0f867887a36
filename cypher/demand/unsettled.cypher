RETURN EXISTS { (:KbgraphQuestion) } AS noted,
  EXISTS { (ledger:Log {id: 'ledger'}) WHERE ledger.last_asked > ledger.levelled + $day } AS uneven
