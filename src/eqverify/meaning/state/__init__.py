"""What the reader knows while it reads.

`facts` holds what has been learnt about names, `sizes` the equations between unknown sizes, and `context` the place in
the formula. `shapes` builds terms whose shapes agree, and `closing` quantifies their free indices.
"""
