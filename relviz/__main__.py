"""`python -m relviz` is the same as `relviz`."""

from relviz.cli import main

raise SystemExit(main())
