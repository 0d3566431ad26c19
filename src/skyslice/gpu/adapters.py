"""Finds the graphics adapter, with the settings that keep Mesa quiet and safe."""

import logging
import os
import tempfile
from contextlib import suppress
from pathlib import Path

import wgpu

from skyslice.base.errors import GraphicsError

_NO_ADAPTER = (
    "No graphics adapter was found. Install your GPU's driver, or Mesa's software ones: on Debian "
    "and Ubuntu, 'apt install libegl1 libgl1-mesa-dri' or 'apt install mesa-vulkan-drivers'."
)
_MESA_INDEX_BYTES = 2 * 2**20  # or a little less


def find_adapter() -> wgpu.GPUAdapter:
    if not _has_room_for_shaders():
        os.environ.setdefault("MESA_SHADER_CACHE_DISABLE", "true")
    # Mesa probes for Wayland, and prints errors on a machine with no session unless this is set.
    stand_in = "XDG_RUNTIME_DIR" not in os.environ
    log = logging.getLogger("wgpu")
    level = log.level
    try:
        os.environ.setdefault("XDG_RUNTIME_DIR", "/tmp")
        log.setLevel(logging.CRITICAL)  # it warns of each back end that is absent
        return wgpu.gpu.request_adapter_sync(power_preference="high-performance")
    except RuntimeError:
        raise GraphicsError(_NO_ADAPTER) from None
    finally:
        log.setLevel(level)
        if stand_in:
            del os.environ["XDG_RUNTIME_DIR"]


def _has_room_for_shaders() -> bool:
    """Tell whether Mesa's cache can grow. It maps a sparse index, so a full disk is a bus error."""
    if not hasattr(os, "posix_fallocate"):
        return True
    import pwd

    with suppress(OSError, KeyError):
        chosen = os.environ.get("MESA_SHADER_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME")
        root = Path(chosen) if chosen else Path(pwd.getpwuid(os.getuid()).pw_dir, ".cache")
        cache = root.absolute() / "mesa_shader_cache"
        folder = next(each for each in (cache, *cache.parents) if each.is_dir())
        with tempfile.TemporaryFile(dir=folder) as probe:
            os.posix_fallocate(probe.fileno(), 0, _MESA_INDEX_BYTES)
        return True
    return False
