"""The difference between two checkpoints, and taking differences back without losing later work. No I/O."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from quor.workspaces.survey import Item

Tree = dict[str, Item]


class Change(NamedTuple):
    path: str
    before: Item | None
    after: Item | None

    @property
    def reversed(self) -> "Change":
        return Change(self.path, self.after, self.before)


def same(one: Item | None, other: Item | None) -> bool:
    if one is None or other is None:
        return one is other
    return (one.kind, one.mode, one.content) == (other.kind, other.mode, other.content)


def changes_between(before: Tree, after: Tree) -> list[Change]:
    pairs = (Change(path, before.get(path), after.get(path)) for path in before.keys() | after.keys())
    return sorted(change for change in pairs if not same(change.before, change.after))


def take_back(current: Tree, changes: Sequence[Change], *, overwrite: bool) -> tuple[Tree, list[str]]:
    """The tree without those changes, which come the latest first, and the paths that have been changed
    again since. Those are left as they are, unless they are to be overwritten."""
    conflicts: set[str] = set()
    while True:
        tree, known = dict(current), len(conflicts)
        for path, before, after in changes:
            if not (same(tree.get(path), after) or same(tree.get(path), before)):
                conflicts.add(path)
            if (overwrite or path not in conflicts) and not same(tree.get(path), before):
                tree.pop(path, None)
                tree |= {path: before._replace(changed_ns=0)} if before else {}
        for path, blocker in list(_blocked(tree)):  # one of the two is later work, and the other is put back
            conflicts |= {path, blocker}
            if overwrite:
                tree.pop(path if same(tree.get(path), current.get(path)) else blocker, None)
        if overwrite or len(conflicts) == known:
            return _with_folders(tree, current), sorted(conflicts)


def _blocked(tree: Tree) -> Iterable[tuple[str, str]]:
    for path in tree:
        for above in _above(path):
            if above in tree and tree[above].kind != "folder":
                yield path, above


def _with_folders(tree: Tree, current: Tree) -> Tree:
    """A folder that holds somebody's later file stays."""
    for missing in {above for path in tree for above in _above(path)} - tree.keys():
        was = current.get(missing)
        tree[missing] = was if was and was.kind == "folder" else Item(missing, "folder", 0o755, 0, 0, "")
    return tree


def _above(path: str) -> Iterable[str]:
    while path := path.rpartition("/")[0]:
        yield path
