"""Imports point one way."""

from graphlib import TopologicalSorter

from mirror import ROOT

import imports

LAYERS = {
    "complementarity": [
        {"errors", "dates", "tuning", "parallel"},
        {"arrays", "periods", "folder", "example"},
        {"blockwise", "labels", "ledger", "losses"},
        {"forecasts"},
        {"class_arrays", "inference"},
        {"models", "tables", "arguments"},
        {"outcomes"},
        {"rules"},
        {"paper", "adaptive"},
        {"conformal"},
        {"methods", "storage"},
        {"fitting", "display"},
        {"auditing", "estimators"},
        {"monitoring", "planning"},
        {"app"},
        {"cli"},
    ],
    "replication": [
        {"studies", "simulation"},
        {"prompting", "topics", "analysis", "claims", "publication"},
        {"atlas"},
        {"figures", "reporting"},
    ],
}
LEVEL = {
    (top, package): (rank, level)
    for rank, (top, layers) in enumerate(LAYERS.items())
    for level, layer in enumerate(layers)
    for package in layer
}
MODULES = [
    file for top in LAYERS for file in (ROOT / "workflow" / top).rglob("*.py") if file.stem != "__init__"
]


def package_of(file):
    top, package, *_ = file.relative_to(ROOT / "workflow").parts
    return top, package.removesuffix(".py")


def test_a_package_imports_only_from_the_layers_below_it():
    """So the library never imports the replication."""
    for file in MODULES:
        used = {package_of(other) for other in imports.imported_files(file)} - {package_of(file)}
        assert all(LEVEL[package] < LEVEL[package_of(file)] for package in used), file


def test_no_modules_import_each_other():
    order = TopologicalSorter({file: imports.imported_files(file) for file in MODULES}).static_order()
    assert set(order) == set(MODULES)
