"""Usage: load.py ROOT MODULE EXPRESSION. Loads a kernel and prints a result as JSON."""

import json
import sys
from importlib.metadata import version
from pathlib import Path

import kernels
import torch

root, module, expression = sys.argv[1:]
release = version("kernels")
kernel = kernels.get_local_kernel(Path(root), *([module] if release.startswith("0.11.") else []))
json.dump([release, eval(expression, {"kernel": kernel, "torch": torch}).tolist()], sys.stdout)
