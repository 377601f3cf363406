"""Finds the units that read each other in a circle."""

from collections.abc import Iterator, Mapping, Sequence

from tfls.inference.modules.units import Key


def cycles_in(edges: Mapping[Key, Sequence[Key]]) -> Iterator[list[Key]]:
    """The strongly connected components that hold a cycle, by Tarjan's method with an explicit stack."""
    lowest: dict[Key, int] = {}
    stack: list[Key] = []
    done = len(edges) + 1
    for root in edges:
        if root in lowest:
            continue
        lowest[root] = len(stack)
        path = [(root, len(stack), iter(edges[root]))]
        stack.append(root)
        while path:
            key, position, targets = path[-1]
            for target in targets:
                if target in edges and target not in lowest:
                    lowest[target] = len(stack)
                    path.append((target, len(stack), iter(edges[target])))
                    stack.append(target)
                    break
                lowest[key] = min(lowest[key], lowest.get(target, done))
            else:
                path.pop()
                if lowest[key] < position:
                    lowest[path[-1][0]] = min(lowest[path[-1][0]], lowest[key])
                    continue
                component = stack[position:]
                del stack[position:]
                lowest |= dict.fromkeys(component, done)
                if len(component) > 1 or key in edges[key]:
                    yield component
