"""Pictures of a run, drawn from its result alone: an HTML page, and small ones for a terminal."""
