"""Answers each line of JSON on standard input with what `predict`, in the current folder's model.py, makes of it."""

import importlib
import json
import os
import sys
from pathlib import Path

from inktrace.models.published.failures import cause_of


def main() -> None:
    # The checkpoint's code must neither read nor write the two pipes.
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.path.insert(0, str(Path.cwd()))
    for line in requests:
        try:
            result = importlib.import_module("model").predict(json.loads(line))
            # Numbers may arrive as numpy or torch scalars.
            reply = json.dumps({"result": result}, default=lambda value: value.tolist())
        except Exception as error:
            reply = json.dumps({"error": cause_of(error)})
        print(reply, file=replies, flush=True)


if __name__ == "__main__":
    main()
