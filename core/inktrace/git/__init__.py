"""Git repositories: what a change wrote, and what its author declared."""
