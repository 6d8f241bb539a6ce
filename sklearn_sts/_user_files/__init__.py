"""Users' tables of texts: reading them as they were saved, and writing results."""
