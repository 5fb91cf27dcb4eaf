"""A test program that writes what it was given into a file in $REPORTS, and prints the path.

mpiexec would cut a long line of output into pieces, and mix them with those of other ranks.
"""

import json
import os
import sys
import tempfile

descriptor, path = tempfile.mkstemp(prefix="report-", dir=os.environ["REPORTS"])
with open(descriptor, "w") as file:
    json.dump({"args": sys.argv[1:], "cwd": os.getcwd(), "env": dict(os.environ)}, file)
os.write(1, f"REPORT {path}\n".encode())
