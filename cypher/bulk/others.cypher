CALL dbms.listConnections() YIELD userAgent
WHERE coalesce(userAgent, '') <> $agent
RETURN count(*) AS others
