"""Tells a saved scene from other files, without importing what a scene is made of."""

import re

from skyslice.io.files import InputFile


def is_scene(file: InputFile) -> bool:
    return bool(re.search(rb'"format"\s*:\s*"skyslice scene"', file.head))
