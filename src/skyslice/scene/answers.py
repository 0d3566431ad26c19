"""What all layers of a scene say to one question, asked again only of those that have changed."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from skyslice.scene.layer import Layer, Revisions

Answer = TypeVar("Answer")


class Answers(Generic[Answer]):
    """Each layer's answer about one of its parts.

    Nothing is locked: a stamp is read before the answer that it is kept with, so a change from
    another thread is at worst found at the next look.
    """

    def __init__(self, part: str, ask: Callable[[Layer], Answer]) -> None:
        self._part, self._ask = part, ask
        self._known: dict[Layer, tuple[int, Answer]] = {}
        self._latest: tuple[object, dict[Layer, Answer]] = None, {}

    def of(self, layers: Sequence[Layer], revisions: Revisions) -> dict[Layer, Answer]:
        """Return the answers in the layers' order: the same dict, for as long as they are equal."""
        part, (seen, answers) = self._part, self._latest
        if (stamp := (revisions[part], layers)) == seen:
            return answers
        before, known = self._known, {}
        for layer in layers:
            revision = layer._revisions[part]
            is_current = layer in before and before[layer][0] == revision
            known[layer] = before[layer] if is_current else (revision, self._ask(layer))
        new = {layer: known[layer][1] for layer in known}
        if new != answers or list(new) != list(answers):
            answers = new
        self._known, self._latest = known, (stamp, answers)
        return answers

    def forget(self, layer: Layer) -> None:
        """Keep no layer alive that has left the scene."""
        self._known = {each: known for each, known in self._known.items() if each is not layer}
        self._latest = None, {}
