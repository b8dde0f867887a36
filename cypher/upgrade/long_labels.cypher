// The index of labels would refuse these. The whole text stays among the source's terms.
MATCH (e:Entity) WHERE e.label IS :: STRING NOT NULL AND size(e.label) > $longest
CALL (e) { SET e.label = left(e.label, $longest) } IN TRANSACTIONS OF 1000 ROWS
