"""Tables as CSV. Users and sandboxes choose some of the text, which must never become a formula."""

import csv
import io
from collections.abc import AsyncIterator

_RISKY = tuple("=+-@\t\r")


async def as_csv(pages: AsyncIterator[list[list[object]]]) -> AsyncIterator[bytes]:
    async for rows in pages:
        text = io.StringIO()
        csv.writer(text).writerows(
            [f"'{cell}" if isinstance(cell, str) and cell.startswith(_RISKY) else cell for cell in row]
            for row in rows
        )
        yield text.getvalue().encode()
