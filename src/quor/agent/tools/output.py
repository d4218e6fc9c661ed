"""A command's output, of any length, in bounded memory."""

_MOST_KEPT = 8_000_000  # characters


class Output:
    def __init__(self, size: int) -> None:
        """`size` is how many characters the model may be shown."""
        self._size = size
        self._start: list[str] = []
        self._end = ""
        self._length = 0
        self._lines = 0

    @property
    def cut(self) -> bool:
        return self._length > self._size

    def add(self, text: str) -> None:
        if self._length < _MOST_KEPT:
            self._start.append(text[: _MOST_KEPT - self._length])
        self._end = (self._end + text[-self._size :])[-self._size :]
        self._length += len(text)
        self._lines += text.count("\n")

    def kept(self) -> bytes:
        return "".join(self._start).encode()

    def for_model(self, saved_at: str | None) -> str:
        """All of it, or its start and end around a note of where `kept` was saved."""
        if not self.cut:
            return self._end
        head = "".join(self._start)[: self._size // 3]
        tail = self._end[-self._size * 2 // 3 :]
        head, tail = head.rpartition("\n")[0] or head, tail.partition("\n")[2] or tail
        note = f"{self._length - len(head) - len(tail):,} characters cut from {self._lines:,} lines."
        if saved_at and self._length <= _MOST_KEPT:
            note += f" All of it is in {saved_at}; use grep or read_file."
        elif saved_at:
            note += f" The first {_MOST_KEPT:,} are in {saved_at}; to keep more, redirect to a file."
        return f"{head}\n[… {note} …]\n{tail}"
