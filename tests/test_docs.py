"""The examples in docstrings, the README and the manual run as they are written."""

import doctest
import importlib
import pkgutil
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from picture_comparison import assert_looks_like
from PIL import Image

import skyslice as ss
from skyslice import cli

ROOT = Path(__file__).parents[1]
PAGES = [
    p for p in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if "```python" in p.read_text()
]


COMMAND_PAGES = [p for p in sorted(ROOT.glob("docs/*.md")) if "```sh" in p.read_text()]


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


@pytest.mark.parametrize("page", COMMAND_PAGES, ids=lambda page: page.name)
def test_manual_commands(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL)
    for line in "".join(blocks).replace("\\\n", " ").splitlines():
        monkeypatch.setattr(sys, "argv", words := shlex.split(line, comments=True))
        with pytest.raises(SystemExit) as stop:
            cli.main()
        assert not stop.value.code, line
        if "-o" in words:
            assert list(tmp_path.glob(words[words.index("-o") + 1].replace("{time}", "*")))


def test_links_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)


def test_the_api_page_has_every_public_name():
    assert set(ss.__all__) <= set(re.findall(r"`(\w+)", (ROOT / "docs/api.md").read_text()))


def test_every_public_name_is_there_and_explained():
    assert all(getattr(ss, name).__doc__ for name in ss.__all__)


def test_importing_loads_nothing_heavy():
    code = "import sys, skyslice.cli; print({'numpy', 'wgpu', 'xarray'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("script", sorted(ROOT.glob("examples/gallery/*.py")), ids=lambda s: s.stem)
def test_the_gallery_looks_like_its_pictures(script, tmp_path):
    runpy.run_path(str(script))["scene"].save(tmp_path / "drawn.png", (1000, 620))
    drawn = np.asarray(Image.open(tmp_path / "drawn.png"))
    kept = np.asarray(Image.open(ROOT / f"docs/gallery/{script.stem}.png").convert("RGB"))
    assert_looks_like(kept, drawn, tmp_path)


def test_the_propagator_example_grows_its_chain():
    example = runpy.run_path(str(ROOT / "examples/growing_orbit.py"))
    example["propagate"](100)
    assert len(example["chain"]) == 100 and example["scene"].draw((200, 120)).segments > 0
