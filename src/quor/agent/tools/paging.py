"""A long text, a page at a time."""

from quor.agent.tool import ToolError


def page_of(text: str, number: int, size: int, how: str) -> str:
    """One page of at most `size` characters. `how` names the call that reads on, less its `page`."""
    starts = [0]
    while len(text) - starts[-1] > size:
        end = starts[-1] + size
        starts.append(text.rfind("\n", end - size // 4, end) + 1 or end)  # at a line's end, if one is near
    count = len(starts)
    if number > count:
        raise ToolError(f"There is no page {number}; the last is {count}.")
    page = text[starts[number - 1] : starts[number] if number < count else None]
    if count == 1:
        return page
    onward = f" For more, {how} page={number + 1}." if number < count else ""
    return f"{page.rstrip()}\n[Page {number} of {count}.{onward}]"
