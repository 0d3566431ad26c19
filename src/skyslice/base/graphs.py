"""Walks a graph of dependencies without recursion, so that its depth has no limit."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

Node = TypeVar("Node")


def inputs_first(
    root: Node, inputs_of: Callable[[Node], Iterable[Node]], key: Callable[[Node], Hashable] = id
) -> list[Node]:
    """Return each node that `root` depends on, once and after its own inputs, and `root` last."""
    order: list[Node] = []
    seen = {key(root)}
    path = [(root, iter(inputs_of(root)))]
    while path:
        node, inputs = path[-1]
        for each in inputs:
            if key(each) not in seen:
                seen.add(key(each))
                path.append((each, iter(inputs_of(each))))
                break
        else:
            order.append(node)
            path.pop()
    return order
