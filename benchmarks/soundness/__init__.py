"""Is "proved" always true, and "refuted" always false? Run `python -m benchmarks.soundness` to measure it.

Random terms are rewritten by laws into true identities, and each is mutated until an oracle finds it false. Only
`trial` imports the engine, which sees nothing but the LaTeX.
"""
