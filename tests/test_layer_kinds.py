"""Nothing outside layers/ asks which kind a layer is."""

import ast
from pathlib import Path

import pytest
from processes import run_python

import skyslice as ss
import skyslice.layers.kinds
from skyslice.layers.trajectories import parcels  # noqa: F401

PACKAGE = Path(ss.__file__).parent
LAYER_NAMES = {"layer", "section", "wall", "level", "selected"}  # of variables


def kinds_under(base):
    own = [kind for kind in base.__subclasses__() if kind.__module__.startswith("skyslice.")]
    return {name for kind in own for name in (kind.__name__, *kinds_under(kind))}


def words_in(*nodes):
    inner = [each for node in nodes for each in ast.walk(node)]
    return {getattr(each, "id", None) or getattr(each, "attr", None) for each in inner}


def questions_in(code):
    """Yield the line of each test for a kind of layer, or for an attribute that only some have."""
    kinds = kinds_under(ss.Layer)
    for node in ast.walk(ast.parse(code)):
        match node:
            case ast.Call(ast.Name("getattr" | "hasattr"), [holder, ast.Constant(), *_]):
                is_question = getattr(holder, "id", getattr(holder, "attr", "")) in LAYER_NAMES
            case ast.Call(ast.Name("isinstance" | "issubclass"), [_, kind]) | ast.MatchClass(kind):
                is_question = words_in(kind) & kinds
            case ast.Call(ast.Attribute(_, "shown"), [kind]):
                is_question = words_in(kind) & kinds
            case ast.Compare():
                is_question = {"type", "__class__"} & words_in(node) and words_in(node) & kinds
            case _:
                is_question = False
        if is_question:
            yield node.lineno


@pytest.mark.parametrize(
    "code",
    [
        "isinstance(layer, sections.VerticalSection | None)",
        "scene.shown(Trajectories)",
        "type(layer) is Earth",
        "getattr(hit.layer, 'xray', False)",
        "match layer:\n case LineChain(): pass",
    ],
)
def test_each_way_of_asking_is_found(code):
    assert list(questions_in(code))


def test_no_module_outside_layers_asks():
    paths = [path for path in PACKAGE.rglob("*.py") if PACKAGE / "layers" not in path.parents]
    asking = [f"{path}:{line}" for path in paths for line in questions_in(path.read_text("utf-8"))]
    assert len(paths) > 100 and not asking


def test_pictures_and_scene_files_need_no_imgui(tmp_path):
    run_python(
        "import sys, skyslice as ss\n"
        "ss.register_layer, ss.register_panel, ss.Handle\n"
        "scene = ss.Scene(ss.Space())\n"
        "scene.add(ss.LineChain()).append([[0, 0, 0], [1, 1, 1]])\n"
        "scene.save('a.json')\n"
        "ss.load_scene('a.json').snapshot((64, 40))\n"
        "assert 'imgui_bundle' not in sys.modules",
        tmp_path,
    )
