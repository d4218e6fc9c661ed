"""The end of what a terminal has shown, kept so that it can be shown again. No I/O here."""

import re

SCROLLBACK = 512 * 1024
# bash is set up to print these as it starts a command and as it asks for the next.
COMMAND_MARK, PROMPT_MARK = b"\x1b]133;C\x07", b"\x1b]133;A\x07"

# Whatever a terminal answers by typing. Answered a second time, it would land at the prompt as rubbish.
_QUESTION = re.compile(
    rb"""\x1b(?:
        \[ [?>=]? [\d;]{0,32} (?: [cn] | \$p )       # identity, status, cursor position, a mode's state
      | \[ (?: >0?q | \?u | \?\d{1,4}m | \?1004h )   # version, keyboard options, focus
      | \[ (?: 1[13-9] | 2[01] ) (?:;\d)? t          # the window's size and title
      | \] [\w;?]{1,64} ;\? (?: \x07 | \x1b\\ )      # colours, the clipboard
      | P [$+]q [^\x1b]{0,256} \x1b\\                # settings and capabilities
      | Z
    )""",
    re.VERBOSE,
)
_MODE_CHANGE = re.compile(rb"\x1b\[\?([\d;]{1,32})([hl])")
# Cursor keys, the cursor, the mouse, the second screen and pasting: set once, and relied on for long after.
_LASTING_MODES = (b"1", b"25", b"1000", b"1002", b"1003", b"1006", b"1049", b"2004")


class Scrollback:
    """A position counts bytes from the terminal's start, those that have been dropped included."""

    def __init__(self) -> None:
        self.start = 0
        self._kept = bytearray()
        self._modes: dict[bytes, bytes] = {}  # as they stood at `start`

    @property
    def end(self) -> int:
        return self.start + len(self._kept)

    @property
    def at_prompt(self) -> bool:
        return self._kept.rfind(PROMPT_MARK) > self._kept.rfind(COMMAND_MARK)

    def add(self, data: bytes) -> None:
        self._kept += data
        if len(self._kept) <= SCROLLBACK:
            return
        cut = len(self._kept) - SCROLLBACK * 7 // 8
        cut = self._kept.find(b"\n", cut, cut + 4096) + 1 or cut
        for change in _MODE_CHANGE.finditer(self._kept, 0, cut):
            self._modes |= {mode: change[2] for mode in change[1].split(b";") if mode in _LASTING_MODES}
        del self._kept[:cut]
        self.start += cut

    def since(self, position: int) -> bytes:
        return bytes(self._kept[position - self.start :])

    def replay(self) -> bytes:
        """All that is kept, for a screen that starts blank."""
        modes = b"".join(b"\x1b[?" + mode + state for mode, state in self._modes.items())
        return modes + _QUESTION.sub(b"", self._kept)
