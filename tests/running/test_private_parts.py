"""Private parts of other libraries are used in a few modules only, and are as those expect."""

import ast
import functools
import inspect
import os
import pkgutil
import re
import signal
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from processes import run_python

import skyslice
from skyslice.base import dask_internals, python_internals
from skyslice.base.graphs import inputs_first
from skyslice.flat import fonttools_internals
from skyslice.gpu import native
from skyslice.gpu.context import gpu
from skyslice.io.xarray_internals import array_within

PACKAGE = Path(skyslice.__file__).parent
ALLOWED = {
    "app.hosts.glfw_canvas",
    "base.compiled",
    "base.dask_internals",
    "base.python_internals",
    "flat.fonttools_internals",
    "gpu.native",
    "io.xarray_internals",
}
# Python's manual documents these, in spite of their underscore.
DOCUMENTED = {"_thread", "_getframe", "_exit", "_replace", "_asdict", "_fields", "_field_defaults"}


def is_private(name):
    return bool(re.fullmatch(r"_+[^_]\w*(?<!_)", name)) and name not in DOCUMENTED


def names_defined(nodes):
    """Yield what a module or a class gives to itself and to instances."""
    for node in nodes:
        match node:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                yield name
            case ast.Name(name, ast.Store()):
                yield name
            case ast.Attribute(ast.Name("self" | "cls"), name, ast.Store()):
                yield name
            case ast.keyword(str(name)):  # as in vars(self).update(_name=...)
                yield name


def imports_in(nodes):
    """Yield the name and the full name of each thing that is imported."""
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from ((each.asname or each.name, start + each.name) for each in node.names)


def member_reached(node):
    """Return the owner and the name of the attribute that an expression reaches, if it does."""
    match node:
        case ast.Attribute(owner, name):
            return owner, name
        case ast.Call(ast.Name("getattr" | "hasattr" | "setattr"), [owner, ast.Constant(name), *_]):
            return owner, name
        case ast.Subscript(ast.Call(ast.Name("vars"), [owner]), ast.Constant(name)):
            return owner, name
        case ast.Call(ast.Attribute(ast.Call(ast.Name("vars"), [owner])), [ast.Constant(name), *_]):
            return owner, name
    return None, ""


def private_uses(nodes, own_names):
    """Yield the private names of other libraries that a module imports, reaches or overrides."""
    imports = {name: full for name, full in imports_in(nodes) if not full.startswith("skyslice")}
    yield from (part for full in imports.values() for part in full.split(".") if is_private(part))

    def foreign_name(node):
        first, dot, rest = ast.unparse(node).partition(".")
        return imports[first] + dot + rest if first in imports else None

    for node in nodes:
        owner, name = member_reached(node)
        if is_private(name) and (name not in own_names or foreign_name(owner)):
            yield name
        if isinstance(node, ast.ClassDef):
            names = set(filter(is_private, names_defined(ast.walk(node))))
            for base in node.bases:
                if names and not isinstance(base, ast.Subscript) and foreign_name(base):
                    yield from names.intersection(dir(pkgutil.resolve_name(foreign_name(base))))


def test_only_the_listed_modules_use_private_parts():
    """Types are not known here. An attribute counts as ours if the module that reaches it defines
    one of that name, or one of those that it imports, however indirectly."""
    nodes = {}
    for path in PACKAGE.rglob("*.py"):
        name = ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__")
        nodes[name] = list(ast.walk(ast.parse(path.read_bytes())))
    defined = {module: set(filter(is_private, names_defined(nodes[module]))) for module in nodes}
    imported = {}
    for module in nodes:
        names = {full.removeprefix("skyslice.") for _, full in imports_in(nodes[module])}
        imported[module] = nodes.keys() & (names | {name.rpartition(".")[0] for name in names})
    uses = {}
    for module in nodes:
        beneath = inputs_first(module, imported.get, key=str)
        own_names = set().union(*(defined[each] for each in beneath))
        if found := set(private_uses(nodes[module], own_names)):
            uses[module] = found
    assert {module: uses[module] for module in uses.keys() - ALLOWED} == {}
    assert uses.keys() == ALLOWED


@pytest.mark.parametrize(
    "code",
    [
        "import _signal",
        "from numpy._core import umath",
        "from numpy import _NoValue as nothing",
        "import numpy as np; np._ours",
        "variable._theirs",
        "variable._theirs = 1",
        "getattr(variable, '_theirs', None)",
        "vars(variable)['_theirs']",
        "vars(variable).get('_theirs')",
        "import threading\nclass Worker(threading.Thread):\n def _bootstrap(self): ...",
    ],
)
def test_each_way_to_a_private_part_is_noticed(code):
    nodes = list(ast.walk(ast.parse(f"layer._ours; row._replace()\n{code}")))
    assert len(list(private_uses(nodes, {"_ours"}))) == 1


def test_fonttools_drops_the_tables_that_are_added_to_its_list():
    from fontTools.subset import Options

    with fonttools_internals.without_layout_tables():
        assert "GPOS" in Options().drop_tables
    assert "GPOS" not in Options().drop_tables


def test_signal_handlers_are_those_of_the_public_module():
    def handler(number, frame): ...

    earlier = signal.getsignal(signal.SIGTERM)
    try:
        python_internals.set_signal_handler(int(signal.SIGTERM), handler)
        assert signal.getsignal(signal.SIGTERM) is handler
        assert python_internals.get_signal_handler(int(signal.SIGTERM)) is handler
    finally:
        signal.signal(signal.SIGTERM, earlier)


def test_an_import_is_known_by_a_function_on_the_stack(tmp_path, monkeypatch):
    (tmp_path / "callers.py").write_text(
        "import sys\nnames, frame = [], sys._getframe()\n"
        "while frame := frame.f_back: names.append(frame.f_code.co_name)"
    )
    monkeypatch.syspath_prepend(tmp_path)
    import callers

    del sys.modules["callers"]
    assert python_internals.IMPORTING_FUNCTION in callers.names


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_lock_that_another_thread_took_can_be_freed():
    lock = threading.RLock()
    holder = threading.Thread(target=lock.acquire)
    holder.start()
    holder.join()
    assert not lock.acquire(blocking=False)
    python_internals.free_after_fork(lock)
    assert lock.acquire(blocking=False)


def test_any_lock_of_a_cached_property_is_found():
    member = functools.cached_property(lambda self: None)
    locks = [each for each in vars(member).values() if isinstance(each, type(threading.RLock()))]
    assert [python_internals.lock_of(member)] == (locks or [None])


def test_a_variables_array_is_had_without_reading_it(tmp_path):
    values = np.arange(3.0)
    assert array_within(xr.Variable("x", values)) is values
    xr.Dataset({"t": ("x", values)}).to_netcdf(tmp_path / "t.nc")
    with xr.open_dataset(tmp_path / "t.nc") as dataset:
        lazy = array_within(dataset.variables["t"])
        assert lazy.shape == (3,) and not isinstance(lazy, np.ndarray)


def test_the_kind_of_dasks_chunks_is_had_without_computing_one():
    dask_array = pytest.importorskip("dask.array")
    unreadable = dask_array.zeros(3).map_blocks(pytest.fail, meta=np.ma.zeros(0))
    assert isinstance(dask_internals.empty_chunk_of(unreadable), np.ma.MaskedArray)


def test_dask_starts_new_threads_once_they_are_forgotten(tmp_path):
    pytest.importorskip("dask")
    code = """
        import threading
        from dask.threaded import get
        from skyslice.base.dask_internals import forget_threads

        get({"thread": (threading.current_thread,)}, "thread")
        earlier = threading.enumerate()
        forget_threads()
        assert get({"thread": (threading.current_thread,)}, "thread") not in earlier
    """
    run_python(code, tmp_path)


def test_numba_compiles_uninterrupted_and_loads_checked_files_without_its_compiler(tmp_path):
    (tmp_path / "sample_kernel.py").write_text(
        "from skyslice.base.compiled import kernel\n@kernel\ndef doubled(x): return 2 * x"
    )
    compiling = """
        import signal
        from numba.core import event
        from sample_kernel import doubled

        class Watcher(event.Listener):
            def on_start(self, _): handlers.append(signal.getsignal(signal.SIGINT))
            def on_end(self, _): ...

        handlers = []
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with event.install_listener("numba:compile", Watcher()):
            assert doubled(3) == 6
        assert handlers and signal.default_int_handler not in handlers
    """
    loading = """
        import sys
        from sample_kernel import doubled
        from skyslice.base.compiled import _CheckedFiles

        loads, load = [], _CheckedFiles.load
        _CheckedFiles.load = lambda *arguments: loads.append(arguments) or load(*arguments)
        assert doubled(3) == 6 and doubled.stats.cache_hits and loads
        assert "numba.np.linalg" not in sys.modules
        doubled(3.0)
        assert "numba.np.linalg" in sys.modules  # so it does tell that the compiler was loaded
    """
    for code in (compiling, loading):
        run_python(code, tmp_path, NUMBA_CACHE_DIR=str(tmp_path))


def test_a_lean_kernel_counts_no_references():
    from numba.core.errors import NumbaError

    from skyslice.base.compiled import lean_kernel

    with pytest.raises((NumbaError, RuntimeError), match="NRT"):  # which allocating needs
        lean_kernel(lambda count: np.empty(count))(3)


def test_rendercanvas_keeps_its_window_and_presents_as_the_copied_canvas_expects():
    from rendercanvas.base import BaseRenderCanvas
    from rendercanvas.glfw import GlfwRenderCanvas

    from skyslice.app.hosts.glfw_canvas import CopiedCanvas

    # A window needs a display. tests/app/test_window.py opens one where it can.
    assert "self._window = glfw.create_window(" in inspect.getsource(GlfwRenderCanvas.__init__)
    for name in ("_rc_get_present_info", "_rc_present_bitmap"):
        theirs, ours = (
            set(inspect.getfullargspec(getattr(kind, name)).args)
            | set(inspect.getfullargspec(getattr(kind, name)).kwonlyargs)
            for kind in (BaseRenderCanvas, CopiedCanvas)
        )
        assert ours <= theirs


def test_wgpu_has_each_function_and_constant_that_is_called_natively():
    used = set(re.findall(r"\b(libf?)\.(\w+)", inspect.getsource(native)))
    assert len(used) > 20
    assert [name for library, name in used if not hasattr(getattr(native, library), name)] == []


def test_wgpus_objects_hold_native_handles_and_release_them_in_one_place():
    device = gpu.device
    view = device.texture((1, 1), "rgba8unorm", "COPY_DST")
    objects = {
        "WGPUDevice": device.wgpu,
        "WGPUQueue": device.wgpu.queue,
        "WGPUBuffer": device.buffer(16),
        "WGPUSampler": device.smooth_sampler,
        "WGPUTexture": view.texture,
        "WGPUTextureView": view,
    }
    for name, each in objects.items():
        assert native.ffi.typeof(each._internal) is native.ffi.typeof(name)
        assert type(each).__del__ is native.GPUObjectBase.__del__  # which a forked child replaces


def test_cffi_parses_a_type_with_the_narrowed_parser(monkeypatch):
    parsed, parse = [], native.ffi._parser.parse_type
    assert parse.__module__ == native.__name__
    monkeypatch.setattr(
        native.ffi._parser, "parse_type", lambda text: parsed.append(text) or parse(text)
    )
    assert native.ffi.sizeof("WGPUExtent3D[7]") == 7 * 3 * 4
    assert parsed == ["WGPUExtent3D[7]"]
