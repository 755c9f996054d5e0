"""From a term to a function that a person might have written.

`arrays` holds code whose axes have names, and `products` contracts it. `dialects` spells it for each library.
`emitter` has a rule for each term, with `indexing`, `functions` and `recurrences`. `module` puts the function together,
`tidying` makes it readable, and it is compared with its equation before anyone sees it.

Code is made only of this package's templates, of numbers, and of names that `layout.identifier` has passed.
"""

from .module import write_module

__all__ = ["write_module"]
