"""Draws the simplest volume: a box of uniform extinction."""

from skyslice.gpu.commands import Recording
from skyslice.gpu.programs import PLAIN, Resources
from skyslice.gpu.uniforms import Uniform
from skyslice.render.layer_graphics import LayerGraphics
from skyslice.render.renderer import VOLUMES, Outlook, Renderer
from skyslice.scene.solids import Haze


class HazeRenderer(Renderer[Haze]):
    role, layers = VOLUMES, 2

    def __init__(self) -> None:
        super().__init__()
        self._uniform = Uniform("haze", "Haze")
        self._resources = Resources(haze=self._uniform.buffer)

    def state_of(self, haze: Haze, graphics: LayerGraphics, outlook: Outlook) -> object:
        return haze

    def update(self, haze: Haze, graphics: LayerGraphics, outlook: Outlook) -> None:
        self._haze = haze
        self._uniform.set(color=haze.color[:3], extinction=haze.extinction * haze.color[3])

    def follow(self, outlook: Outlook) -> None:
        eye = outlook.view.eye
        self._uniform.set(low=self._haze.low - eye, high=self._haze.high - eye)

    def draw(self, recording: Recording) -> None:
        recording.strips("haze", PLAIN, self._resources, 3)
