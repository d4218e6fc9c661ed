"""Any table's rows as JSON lines, in a form that belongs to no kind of database.

Tables are reflected, so that rows from an earlier release go into the tables of their own time.
"""

import base64
import json
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from sqlalchemy import (
    JSON,
    Column,
    Connection,
    Date,
    DateTime,
    LargeBinary,
    MetaData,
    Numeric,
    Table,
    Text,
    cast,
    select,
)

_BATCH_BYTES = 2 << 20
_Convert = Callable[[Any], Any]
_CODECS: dict[type, tuple[_Convert, _Convert]] = {
    DateTime: (datetime.isoformat, datetime.fromisoformat),
    Date: (date.isoformat, date.fromisoformat),
    LargeBinary: (lambda data: base64.b64encode(data).decode(), base64.b64decode),
    # As text, which tells JSON's null from SQL's.
    JSON: (str, lambda text: JSON.NULL if text == "null" else json.loads(text)),
}


def reflect_tables(connection: Connection, only: Collection[str] | None = None) -> list[Table]:
    """Each comes after those that it points at."""
    found = MetaData()
    found.reflect(connection, only=lambda name, _: name != "alembic_version" and (not only or name in only))
    for table in found.tables.values():
        for column in table.c:
            if isinstance(column.type, JSON):
                column.type.none_as_null = True
    return found.sorted_tables


def dump_rows(connection: Connection, table: Table) -> Iterator[bytes]:
    columns = [cast(each, Text) if isinstance(each.type, JSON) else each for each in table.c]
    encoders = [(str(each.name), _codec(each)[0]) for each in table.c]
    for row in connection.execute(select(*columns).execution_options(yield_per=50)):
        values = {
            name: None if value is None else encode(value)
            for (name, encode), value in zip(encoders, row, strict=True)
        }
        yield json.dumps(values, separators=(",", ":")).encode() + b"\n"


def batches(lines: Iterable[bytes]) -> Iterator[list[bytes]]:
    batch, size = [], 0
    for line in lines:
        batch.append(line)
        if (size := size + len(line)) >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def load_rows(connection: Connection, table: Table, lines: Iterable[bytes]) -> None:
    decoders = {each.name: _codec(each)[1] for each in table.c}
    rows = [
        {name: None if value is None else decoders[name](value) for name, value in json.loads(line).items()}
        for line in lines
    ]
    if rows:
        connection.execute(table.insert(), rows)


def _codec(column: Column[Any]) -> tuple[_Convert, _Convert]:
    if isinstance(column.type, Numeric) and column.type.asdecimal:
        return str, Decimal
    return next((pair for kind, pair in _CODECS.items() if isinstance(column.type, kind)), (_same, _same))


def _same(value: Any) -> Any:
    return value
