"""Recall at 5 of `gate.advise`, on JSON Lines of {"messages", "regulation"}."""

import sys
from pathlib import Path

from traces import load

from forecheck import Gate

gate = Gate()
for path in map(Path, sys.argv[1:]):
    queries = load(path)
    found = sum(
        query["regulation"] in [item.id for item in gate.advise(query["messages"])] for query in queries
    )
    print(f"{path.name}: {found} of {len(queries)} ({found / len(queries):.1%})")
