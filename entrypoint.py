"""Where both actions start. Run it with `python -I`, so that nothing in the checked repository can be imported."""

import gc
import os
import sys

if __name__ == "__main__":
    # Only the dependencies are installed; the package itself lies beside this file.
    sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))
    gc.set_threshold(1_000_000)
    from mcp_gate.github.action import main

    sys.exit(main())
