// The journal's last page and the sources. While neither changes, no name does.
MATCH (marker:Kbgraph)
OPTIONAL MATCH (page:KbgraphJournal {number: marker.journal})
RETURN coalesce(page.number, 0) AS number, coalesce(page.token, '') AS token,
  coalesce(marker.source_specs, '') AS sources
