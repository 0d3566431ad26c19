"""matplotlib's barbs, drawn as one path: a PDF takes far longer over a path for each."""

import numpy as np
from matplotlib.artist import allow_rasterization
from matplotlib.backend_bases import RendererBase
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.quiver import Barbs
from matplotlib.transforms import IdentityTransform


class JoinedBarbs(Barbs):
    """Barbs of several colours are still drawn one by one."""

    @allow_rasterization
    def draw(self, renderer: RendererBase) -> None:
        shapes, colors = self.get_paths(), np.asarray(self.get_edgecolor())
        if len(colors) != 1 or not (shapes and self.get_visible()):
            super().draw(renderer)
            return
        joined = Path.make_compound_path(*shapes)
        places = self.get_offset_transform().transform(self.get_offsets())
        scale = renderer.points_to_pixels(float(np.sqrt(self.get_sizes()[0])))
        vertices = scale * np.asarray(joined.vertices)
        vertices += np.repeat(places, [len(shape) for shape in shapes], axis=0)
        patch = PathPatch(
            Path(vertices, joined.codes),
            color=tuple(colors[0]),
            linewidth=np.ravel(self.get_linewidth())[0],
            joinstyle="round",
        )
        patch.set_transform(IdentityTransform())
        patch.set_clip_box(self.get_clip_box())
        patch.set_clip_path(self.get_clip_path())
        patch.set_snap(False)
        patch.draw(renderer)
