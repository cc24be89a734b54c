"""What Claude Desktop runs from the bundle."""

import runpy
import sys

sys.argv[1:] = ["serve"]
runpy.run_module("wellkept", run_name="__main__")
