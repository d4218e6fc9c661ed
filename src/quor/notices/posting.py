"""Making a notice. It is stored with whatever it tells of, so that neither can exist without the other."""

from datetime import timedelta

from sqlalchemy import Connection, exists, select

from quor.notices.tables import choices, deliveries, mail_servers, notices
from quor.store import new_id, now

_LONGEST_TITLE = 200
_LONGEST_TEXT = 2000


def notify(
    connection: Connection,
    user_id: str,
    *,
    key: str,
    title: str,
    text: str = "",
    link: str = "/",
    email_after: timedelta = timedelta(),
) -> bool:
    """Puts it in the user's inbox, and in the outbox for their email and webhook. False, and nothing is
    done, if they have had one with this key.

    `title` and `text` are plain text, and are cut to length. `link` is a path on our page. No email goes
    for a notice that has been read by the time it is due.
    """
    if not link.startswith("/") or link.startswith(("//", "/\\")):
        raise ValueError(f"{link!r} is not a path on our page")
    if connection.scalar(select(exists().where(notices.c.key == key, notices.c.user_id == user_id))):
        return False
    notice_id, moment = new_id(), now()
    connection.execute(
        notices.insert().values(
            id=notice_id,
            user_id=user_id,
            key=key,
            title=_fitted(" ".join(title.split()), _LONGEST_TITLE),
            text=_fitted(text.strip(), _LONGEST_TEXT),
            link=link,
            read=False,
            created_at=moment,
        )
    )
    chosen = connection.execute(choices.select().where(choices.c.user_id == user_id)).first()
    due = {}
    if (not chosen or chosen.email) and connection.scalar(select(mail_servers.c.host)):
        due["email"] = moment + email_after
    if chosen and chosen.sealed_key:
        due["webhook"] = moment
    for channel, due_at in due.items():
        row = {"notice_id": notice_id, "channel": channel, "attempts": 0, "due_at": due_at, "problem": ""}
        connection.execute(deliveries.insert(), row)
    return True


def retract(connection: Connection, link: str) -> None:
    """For something that is being deleted, which the notices that lead to it may quote."""
    connection.execute(notices.delete().filter_by(link=link))


def _fitted(text: str, most: int) -> str:
    text = text.replace("\0", "").encode(errors="replace").decode()
    return text if len(text) <= most else text[: most - 1] + "…"
