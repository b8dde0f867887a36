"""What users ask about: query logs, the name linker, and demand that decays."""
