import argparse
from functools import partial
from pathlib import Path

from . import encoder, index, scanner, weigher

parser = argparse.ArgumentParser("python -m training")
parser.add_argument("traces", nargs="*", type=Path, help="labelled traces to fit the weigher on as well")
parser.add_argument("--only", choices=("scanner", "encoder", "index", "weigher"))
options = parser.parse_args()

# The weigher is fitted on the outputs of the others, so it comes last.
models = {
    "scanner": scanner.train,
    "encoder": encoder.train,
    "index": index.build,
    "weigher": partial(weigher.train, options.traces),
}
for name in [options.only] if options.only else models:
    print(f"== {name}", flush=True)
    models[name]()
