"""No module imports itself by way of others, even late or for annotations alone.

import-linter's acyclic_siblings would miss a circle through a package's __init__.py.
"""

from graphlib import CycleError, TopologicalSorter

import grimp
import pytest


def test_there_is_no_import_circle():
    graph = grimp.build_graph("skyslice", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as error:
        pytest.fail(" imports ".join(reversed(error.args[1])))
