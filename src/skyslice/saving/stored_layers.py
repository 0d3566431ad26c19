"""A layer as its registered kind and its values, which scene files and film workers get."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from skyslice.base.errors import ArgumentError
from skyslice.layers.kinds import stored_kind
from skyslice.scene.layer import Layer, checked_part
from skyslice.scene.settings import settings_of


class StoredLayer(NamedTuple):
    kind: type[Layer]
    values: Mapping[str, Any]  # its data, and then its settings

    @classmethod
    def of(cls, layer: Layer) -> "StoredLayer":
        """Wait for any work that a layer is growing from, and return what it then holds."""
        kind, settings = stored_kind(layer), settings_of(layer)
        if work := layer.work():
            work.result()
        data = checked_part(layer, "stored_data", layer.stored_data(), dict)
        for name in data:
            if not isinstance(name, str) or name == "type" or name in settings:
                raise ArgumentError(
                    f"{kind.__name__}.stored_data() has the key {name!r:.40}. Each must be a text, "
                    'and neither "type" nor the name of a setting.'
                )
        return cls(kind, data | settings)

    def make(self) -> Layer:
        values = dict(self.values)
        visible = values.pop("visible", True)
        layer = self.kind.from_stored(values)
        if not isinstance(layer, self.kind):
            name = self.kind.__name__
            raise ArgumentError(f"{name}.from_stored() gave {layer!r:.60}, which is no {name}.")
        layer.visible = visible
        return layer
