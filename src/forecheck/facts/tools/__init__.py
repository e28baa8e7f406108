"""The effects of a call to any tool, from its name, description, schema and arguments."""
