// For the system database. A healthy database has no message.
SHOW DATABASES YIELD name, home, statusMessage
WHERE (name = $name OR ($name IS NULL AND home)) AND statusMessage <> ''
RETURN statusMessage AS cause
