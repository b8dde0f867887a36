MATCH (page:KbgraphJournal) WHERE page.number >= $number
RETURN page.number, page.token, page.size, page.run, page.at, page.entries
ORDER BY page.number LIMIT $limit
