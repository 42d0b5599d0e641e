"""`python -m compactor`."""

from compactor.cli.entry import main

raise SystemExit(main())
