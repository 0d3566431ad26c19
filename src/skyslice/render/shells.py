"""Draws isosurfaces, from the triangles that shell_graphics.py has found."""

from skyslice.gpu.commands import Geometry, Recording
from skyslice.gpu.programs import PLAIN, Flags, Resources
from skyslice.gpu.uniforms import Uniform
from skyslice.render import sifting
from skyslice.render.color_scale import scale_resources
from skyslice.render.layer_graphics import LayerGraphics
from skyslice.render.renderer import SURFACES, TRANSLUCENT_SHEETS, Outlook, Renderer
from skyslice.scene.colors import ColorScale
from skyslice.scene.shells import MISSING_COLOR, Shell
from skyslice.scene.styles import Fill

_SCALE = frozenset(["SCALE"])


class ShellRenderer(Renderer[Shell]):
    layers = 4

    def __init__(self) -> None:
        super().__init__()
        self._look = Uniform("shell", "Look")
        self._resources = Resources(look=self._look.buffer)
        self._geometry: Geometry | None = None
        self._flags = PLAIN
        self._sieve: sifting.Sieve | None = None

    def state_of(self, shell: Shell, graphics: LayerGraphics, outlook: Outlook) -> object:
        assert graphics.shells
        look = shell.color, shell.opacity, graphics.scales.colors.get(shell)
        return graphics.shells.triangles[shell].version, look

    def update(self, shell: Shell, graphics: LayerGraphics, outlook: Outlook) -> None:
        assert graphics.shells
        color, self._geometry = shell.color, graphics.shells.triangles[shell].geometry
        if self._geometry and sifting.is_worth_sifting(self._geometry):
            self._sieve = self._sieve or sifting.Sieve()
            self._geometry = self._sieve.take(self._geometry)
        else:
            self._sieve = None
        if isinstance(color, Fill | ColorScale):
            scale = color if isinstance(color, ColorScale) else graphics.scales.colors[shell]
            display = color.display if isinstance(color, Fill) else None
            self._resources.update(**scale_resources(scale, display))
            self._flags, is_clear, color = _SCALE, scale.translucent, MISSING_COLOR
        else:
            self._flags, is_clear = PLAIN, color[3] < 1
        self._look.set(color=color, opacity=shell.opacity)
        is_peeled = self._geometry and (is_clear or shell.opacity < 1)
        self.role = TRANSLUCENT_SHEETS if is_peeled else SURFACES

    def follow(self, outlook: Outlook) -> None:
        if self._sieve and not outlook.casts:
            self._sieve.sift(outlook.frame)

    def follow_light(self, flags: Flags, light: Resources) -> None:
        if self._sieve:
            self._sieve.sift(self.frame, flags, light)

    def draw(self, recording: Recording) -> None:
        if self._geometry:
            recording.geometry("shell", self._flags, self._resources, self._geometry)
