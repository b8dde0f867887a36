MATCH ()-[r:ATTRIBUTE|DEPRECATED_ATTRIBUTE|SUPPRESSED_ATTRIBUTE|RETIRED_ATTRIBUTE]->()
WHERE r.origin IS NOT NULL AND $names[r.property] <> coalesce(r.name, '')
CALL (r) { SET r.name = $names[r.property] } IN TRANSACTIONS OF 20000 ROWS
