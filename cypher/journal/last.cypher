MATCH (page:KbgraphJournal) WHERE page.number IS NOT NULL
RETURN page.number, page.token, page.size, page.run, page.at, null
ORDER BY page.number DESC LIMIT 1
