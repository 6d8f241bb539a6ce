"""Users' files of rows and columns, or frames: reading them as saved, and writing results."""
