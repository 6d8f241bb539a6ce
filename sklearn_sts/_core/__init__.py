"""What every part shares: input checks, the estimator base, files and threads."""
