"""The examples in docstrings, the README and the manual run as they are written."""

import doctest
import importlib
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import skyslice as ss

ROOT = Path(__file__).parents[1]
PAGES = [
    p for p in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if "```python" in p.read_text()
]


def test_docstring_examples():
    names = [
        m.name for m in pkgutil.walk_packages(ss.__path__, "skyslice.") if "__main__" not in m.name
    ]
    results = [
        doctest.testmod(importlib.import_module(n), extraglobs={"ss": ss, "np": np}) for n in names
    ]
    assert sum(result.attempted for result in results) > 30
    assert not any(result.failed for result in results)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_manual_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL):
        exec(block, names)
    assert names["scene"].snapshot((200, 120)).std(axis=(0, 1))[:3].max() > 1


def test_every_public_name_is_there_and_explained():
    assert all(getattr(ss, name).__doc__ for name in ss.__all__)


def test_importing_loads_nothing_heavy():
    code = "import sys, skyslice.cli; print({'numpy', 'wgpu', 'xarray'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
