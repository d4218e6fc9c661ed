"""A join that says which rows it dropped, left unmatched or multiplied."""

from collections.abc import Sequence
from typing import Any, Literal

from table_grid import TableError


def examples(keys: Any) -> str:
    distinct = keys.drop_duplicates().head(5).itertuples(index=False, name=None)
    return ", ".join(repr(key[0] if len(key) == 1 else key) for key in distinct)


def matches(keys: Any, others: Any) -> Any:
    """For each row, how many of the others have its key. A missing key matches nothing."""
    counts = others.dropna().groupby(list(others), observed=True).size().rename("__matches").reset_index()
    return keys.merge(counts, how="left", on=list(keys))["__matches"].fillna(0).astype(int).to_numpy()


def loosely(keys: Any) -> Any:
    return keys.astype("str").apply(lambda key: key.str.casefold().str.strip().str.lstrip("0"))


def join(
    left: Any,
    right: Any,
    on: str | Sequence[str],
    *,
    how: Literal["left", "inner", "outer"] = "left",
    many: bool = False,
) -> Any:
    """Refuses to repeat rows of `left` unless `many` is set, since that inflates every sum taken later."""
    on = [on] if isinstance(on, str) else list(on)
    if how not in ("left", "inner", "outer"):
        raise TableError(f'how= takes "left", "inner" or "outer", not {how!r}.')
    for key in on:
        for side, frame in (("left", left), ("right", right)):
            if key not in frame:
                raise TableError(f"The {side} table has no column {key!r}. Rename one of {list(frame)}.")
        if len({frame[key].dtype.kind.replace("i", "f").replace("u", "f") for frame in (left, right)}) > 1:
            raise TableError(
                f"{key!r} is {left[key].dtype} on the left and {right[key].dtype} on the right. "
                f"Read both with text={key!r}, and restore any lost zeros with .str.zfill()."
            )
    found, used = matches(left[on], right[on]), matches(right[on], left[on])
    notes = []
    if (repeated := found > 1).any():
        notes.append(
            f"{repeated.sum():,} left rows match several right rows and become {found[repeated].sum():,} "
            f"(keys {examples(left[on][repeated])})."
        )
        if not many:
            raise TableError(
                f"{notes[0]} Make the right table one row for each key, or pass many=True if that is meant."
            )
    for side, frame, alone, kept in (
        ("left", left, found == 0, how != "inner"),
        ("right", right, used == 0, how == "outer"),
    ):
        if alone.any():
            fate = "kept with blanks" if kept else "dropped"
            notes.append(
                f"{alone.sum():,} of {len(frame):,} {side} rows have no match and were {fate} "
                f"(keys {examples(frame[on][alone])})."
            )
    if (found == 0).any() and (near := matches(loosely(left[on][found == 0]), loosely(right[on])) > 0).any():
        notes.append(f"{near.sum():,} left rows would match but for letter case, spaces or leading zeros.")
    # pandas would pair each missing key with every other.
    left = left.assign(__side=left[on].isna().any(axis=1) * 1)
    right = right.assign(__side=right[on].isna().any(axis=1) * 2)
    joined = left.merge(right, how=how, on=[*on, "__side"], suffixes=("", "_right")).drop(columns="__side")
    heading = f"Joined on {', '.join(on)}: {len(left):,} rows became {len(joined):,}."
    print(heading, *(notes or ["Every row matched."]), sep="\n  ")
    joined.attrs = {**left.attrs, "notes": [*left.attrs.get("notes", []), *notes]}
    return joined
