"""LaTeX to a neutral syntax tree: tokens with source spans, macro expansion, parsing. Meaning is decided elsewhere."""
