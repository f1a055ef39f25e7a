"""import-linter holds the layers. This holds the files within them."""

import ast
from graphlib import TopologicalSorter

from ogretool.core.kinds import KINDS, function_named
from tests.outside import REPOSITORY


def test_no_files_import_each_other_even_inside_a_function():
    paths = {
        ".".join(path.relative_to(REPOSITORY).with_suffix("").parts).removesuffix(".__init__"): path
        for path in (REPOSITORY / "ogretool").rglob("*.py")
    }
    del paths["ogretool"]  # it only hands out the public names, when they are asked for
    imports = {
        module: {
            whole if (whole := f"{node.module}.{alias.name}") in paths else node.module
            for node in ast.walk(ast.parse(path.read_bytes()))
            if isinstance(node, ast.ImportFrom)
            for alias in node.names
        }
        for module, path in paths.items()
    }
    assert set(TopologicalSorter(imports).static_order()) >= set(paths)


def test_every_function_that_the_table_of_kinds_names_exists():
    names = [each for kind in KINDS.values() for each in kind if isinstance(each, str) and ":" in each]
    assert names and all(callable(function_named(name)) for name in names)
