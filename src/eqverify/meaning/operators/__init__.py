"""What each construct means. `expressions` and `conditions` are the ways in, with one case for each kind of node.

`reach` says how far an operator extends to its right; the other modules each read one family of notation.
"""
