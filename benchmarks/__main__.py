"""./run benchmark [NAME ...]: each feature beside its alternative, as a Markdown table."""

import argparse
from importlib import import_module

NAMES = [
    "fitting",
    "resampling",
    "sweeps",
    "pilots",
    "over_time",
    "harm",
    "audit",
    "app",
    "monitoring",
    "adaptive",
    "quantiles",
    "intervals",
    "classes",
    "decisions",
    "reader_studies",
    "planning",
    "prompting",
    "rebuild",
]

parser = argparse.ArgumentParser(prog="./run benchmark", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}; all by default")
names = parser.parse_args().names or NAMES
if unknown := set(names) - set(NAMES):
    parser.error(f"there is no benchmark named {', '.join(unknown)}")

print("| Work | Ours | Beside | Ratio | Target | Met |\n|---|--:|---|--:|--:|---|")
for name in names:
    for result in import_module(f"benchmarks.{name}").measure():
        cells = [
            result.work,
            f"{result.ours:.3g} {result.unit}",
            f"{result.beside:.3g} {result.unit}, {result.beside_name}",
            f"{result.ours / result.beside:.3g}",
            f"≤ {result.at_most:.3g}",
            "yes" if result.met else "**no**",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)
