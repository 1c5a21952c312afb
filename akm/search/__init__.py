"""Finding notes and reading them: search, show and graph."""
