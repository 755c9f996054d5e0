"""Small sizes, with certainty: evaluate terms at points that meet the hypotheses, and look for a counterexample.

From the bottom up:

- Numbers: `scalars` (exact, balls, derivatives), `germs` and `scales` (expansions), `arrays`, `functions`,
  `matrix_functions`.
- Problems: `structure` and `setting` hold what is known before anything is evaluated. `scaling_down` stands in for
  sizes such as 60000 × 784.
- Probability: `inquiry` makes a problem concrete first. `stand_ins` chooses convex and smooth functions, `restating`
  writes out laws, and `modelling` gives unknown distributions `tables`, over `domains` and shaped by `networks`.
  `exhibits` shows them.
- Terms: `machine` interprets them in `frames`, with `members`, `conditions`, `limits`, `integrals`, `quadrature`,
  `series`, `optima`, `chance` and `distributions`.
- Points: `construction` makes `points` from `draws`, `integers` and `equations`, as `plans` directs.
- Verdicts: `searching` tries points, `judging` and `sequences` decide each, `coverage` says whether agreement covers
  enough, and `shrinking` and `display` present a counterexample.
- Other uses: `measuring` gives ratios, digits and plots.

A refutation rests only on exact arithmetic and rigorous balls. Anything less, such as a quadrature's error estimate
or two balls taken to be equal, is recorded in the `ledger`, and can support nothing more than agreement.
"""

from .inquiry import search
from .measuring import curve, enclose, ratio

__all__ = ["curve", "enclose", "ratio", "search"]
