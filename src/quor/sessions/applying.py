"""Brings a session's work into the folder that it was copied from. A checkpoint's paths are hostile."""

import os
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

from quor.errors import Conflict, QuorError
from quor.sandbox.checkouts import ignored_among
from quor.sandbox.transfer import is_git
from quor.sessions.records import Session
from quor.sessions.repositories import OWN_FOLDERS, folder_of
from quor.store import Blobs
from quor.tasks import for_each
from quor.workspaces import Change, Checkpoints, Item, Tree, changes_between
from quor.workspaces.checkpoints import APPLIED
from quor.workspaces.original import Original


@dataclass
class Patch:
    original: Original
    result: Tree
    edits: list[Change] = field(default_factory=list)
    """From each file as it is in the original now."""
    emptied: list[str] = field(default_factory=list)
    """Folders that the session removed."""
    conflicts: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    """Each path, with the reason."""


async def patch_for(session: Session, checkpoints: Checkpoints) -> Patch:
    """It changes nothing."""
    root = folder_of(session)
    if root is None:
        raise QuorError(f"Session {session.id} did not start from a folder. Start one with quor run --repo.")
    if not root.is_dir():
        raise QuorError(f"The session's folder, {root}, is no longer there. Put it back first.")
    if session.status != "idle":
        raise Conflict("The session's turn has not ended. Wait for it, or interrupt it.")
    if not (taken := await checkpoints.of(session.id)):
        return Patch(Original(root), {})
    last_applied = (await checkpoints.of(APPLIED) or taken[:1])[-1]
    trees = [await checkpoints.tree(each.manifest) for each in (taken[0], last_applied, taken[-1])]
    return _compare(Original(root), *trees)


async def apply(patch: Patch, checkpoints: Checkpoints) -> None:
    if patch.conflicts:
        raise Conflict(describe_conflicts(patch))
    if patch.edits:
        async with at_hand(checkpoints.blobs, (edit.after for edit in patch.edits)):
            patch.original.change(patch.edits, patch.emptied, checkpoints.blobs)
    await checkpoints.save(patch.result, APPLIED, 0)


@asynccontextmanager
async def at_hand(blobs: Blobs, files: Iterable[Item | None]) -> AsyncIterator[None]:
    """Their contents are on this machine until the block ends."""

    async def fetch(file: Item) -> None:
        await copies.enter_async_context(blobs.local(file.content))

    async with AsyncExitStack() as copies:
        await for_each(filter(None, files), fetch, blobs.store.at_once)
        yield


def describe_conflicts(patch: Patch) -> str:
    names = ", ".join(map(ascii, patch.conflicts[:20])) + " and more" * (len(patch.conflicts) > 20)
    return (
        f"Nothing can be applied: {names} changed in {patch.original.root} since the copy was made. "
        "Set those changes aside (git stash, say), and apply again."
    )


def _compare(original: Original, copied: Tree, applied: Tree, result: Tree) -> Patch:
    patch = Patch(original, result)
    own = {name for name in OWN_FOLDERS if not _had(original.root, copied, name)}
    for path in sorted({each.path for tree in (copied, applied) for each in changes_between(tree, result)}):
        versions = [tree.get(path) for tree in (copied, applied, result)]
        if excluded := _excluded(path, [copied.get(path), result.get(path)], own):
            patch.left_out.setdefault(*excluded)
            continue
        first, last, wanted = map(_as_file, versions)
        if path not in result or wanted:
            patch.emptied += [path] * any(item is not None and item.kind == "folder" for item in versions)
        if first == last == wanted:
            continue
        found = original.look(path)
        in_the_way = found is not None and found.kind == "other"
        if not in_the_way and _as_file(found) == wanted:
            continue
        if not in_the_way and _as_file(found) in (first, last):
            patch.edits.append(
                Change(path, found if _as_file(found) else None, versions[2] if wanted else None)
            )
        elif last != wanted:  # otherwise it was applied before, and the user has worked on it since
            patch.conflicts.append(path)
    _leave_out_ignored(patch, copied)
    patch.conflicts = sorted({*patch.conflicts, *_obstacles(patch)})
    return patch


def _as_file(item: Item | None) -> tuple[str, bool] | None:
    return (item.content, bool(item.mode & 0o100)) if item and item.kind == "file" else None


def _had(root: Path, copied: Tree, name: str) -> bool:
    """Quor makes outputs/ and attachments/ before the first checkpoint, and --out can make one outside."""
    held = any(f"{path}/".startswith(f"{name}/") and item.kind != "folder" for path, item in copied.items())
    return held and os.path.lexists(root / name)


def _excluded(path: str, versions: list[Item | None], own: set[str]) -> tuple[str, str] | None:
    parts = path.split("/")
    if {"", ".", ".."} & set(parts):
        return path, "not a path in the folder"
    for depth, part in enumerate(parts):
        if is_git(part):
            return "/".join(parts[: depth + 1]), "git's own files"
    if parts[0] in own:
        return f"{parts[0]}/", "Quor's own folder"
    if any(item and item.kind == "link" for item in versions):
        return path, "a link"
    return None


def _leave_out_ignored(patch: Patch, copied: Tree) -> None:
    """A new .env is no conflict with the user's own, which was never copied."""
    root = patch.original.root
    new = [path for path in (*(edit.path for edit in patch.edits), *patch.conflicts) if path not in copied]
    linked = {path: patch.original.link_on_the_way(path) or path for path in new}
    ignored = ignored_among(root, set(linked.values()))
    left_out = {path: "ignored by git" for path in new if linked[path] in ignored}
    patch.edits = [edit for edit in patch.edits if edit.path not in left_out]
    patch.conflicts = [path for path in patch.conflicts if path not in left_out]
    patch.left_out |= left_out


def _obstacles(patch: Patch) -> list[str]:
    """A file of the user's where a folder is needed, or a folder with their files where a file is."""
    root = patch.original.root
    going = {root / each for each in (*patch.emptied, *(edit.path for edit in patch.edits if not edit.after))}
    obstacles = []
    for place in (root / path for path, before, _ in patch.edits if not before):
        above = [each for each in place.parents if each.exists() and not each.is_dir()]
        within = [place, *place.rglob("*")] if place.is_dir() else []
        obstacles += [str(each.relative_to(root)) for each in (*above, *within) if each not in going]
    return obstacles
