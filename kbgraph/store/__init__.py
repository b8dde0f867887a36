"""The only code that speaks Bolt, and the private server."""
