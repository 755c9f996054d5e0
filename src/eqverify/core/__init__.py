"""The language that the reader, the prover and the evaluator share: inert terms, their shapes and their printing."""
