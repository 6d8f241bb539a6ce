"""Finding the texts that repeat an earlier one."""
