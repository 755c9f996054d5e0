"""The notation of probability.

A letter inside p(·) is a *variable*: it has values, and `distributions` give them weights. A letter that only stands
under a mean, or has a stated law, is a *random symbol*. `randomness` decides which letters are either.

`variables` reads and binds the former, for `densities`, `events` and `sums`. `laws` are the named ones. `measures` says
what a mean is taken over, for `means` and `information`. `statements` has independence and laws as conditions, and
`freedom` has ∝ and "+ const".
"""
