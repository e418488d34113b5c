"""The published models' own training recipes."""
