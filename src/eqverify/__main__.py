"""`python -m eqverify` is `verify`."""

import sys

from .cli import main

sys.exit(main())
