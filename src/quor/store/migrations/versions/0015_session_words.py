"""The words of each session's messages, so that a search of a large space reads no log."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    table = op.create_table(
        "session_words",
        sa.Column("session_id", sa.String, nullable=False),
        sa.Column("words", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("session_id", name="pk_session_words"),
        sa.ForeignKeyConstraint(
            ["session_id"], ["sessions.id"], "fk_session_words_session_id", ondelete="CASCADE"
        ),
    )
    connection = op.get_bind()
    messages = sa.text(
        "SELECT data FROM events WHERE session_id = :id AND type IN ('user_message', 'assistant_message')"
    )
    for session_id in connection.scalars(sa.text("SELECT id FROM sessions")).all():
        said = " ".join(
            json.loads(data).get("text", "") for data in connection.scalars(messages, {"id": session_id})
        )
        words = dict.fromkeys(said.lower().replace("\0", " ").split())
        connection.execute(table.insert().values(session_id=session_id, words=" ".join(words)))
