"""A prover and linter for the mathematics in machine-learning books, papers and notes."""
