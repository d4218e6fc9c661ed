"""A schedule's first draft, from a session that went well."""

from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict

from quor.accounts import User
from quor.apps import Apps
from quor.events import EventLog, ToolCall, UserMessage, standing
from quor.gateway import NetworkMode
from quor.gateway.tables import approvals
from quor.previews import Shares
from quor.schedules.grants import is_lasting
from quor.sessions import Attachments, Session, Upload
from quor.store import Database


class Draft(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    name: str
    prompt: str
    """The session's messages, less those that were undone."""
    model: str | None
    skills: list[str]
    apps: list[str]
    """Those that were picked or used."""
    grants: list[str]
    """What the caller allowed for the whole session."""
    network_mode: NetworkMode | None
    directory_id: str | None
    share_id: str | None
    attachments: list[Upload]


@dataclass(frozen=True)
class Drafts:
    database: Database
    log: EventLog
    attachments: Attachments
    apps: Apps
    shares: Shares

    async def of(self, session: Session, user: User) -> Draft:
        events = standing(await self.log.read(session.id, payloads=False))
        messages = [each for each in events if isinstance(each, UserMessage)]
        calls = [each for each in events if isinstance(each, ToolCall) and each.name == "use_app"]
        named = {str(each.arguments.get("app")).lower() for each in calls}
        named |= {app for each in messages for app in each.apps}
        given = approvals.select().filter_by(session_id=session.id, sender_id=user.id, decision="session")
        scopes = {row["scope"] for row in await self.database.rows(given)}
        shares = [each.id for each in await self.shares.visible_to(user, session.id) if each.session_id]
        return Draft(
            name=session.title[:100],
            prompt="\n\n".join(each.text.strip() for each in messages)[:100_000],
            model=session.model,
            skills=sorted({skill for each in messages for skill in each.skills})[:10],
            apps=[app.id for app in await self.apps.registry.enabled() if app.id in named][:10],
            grants=sorted(filter(is_lasting, scopes)),
            network_mode=session.network_mode,
            directory_id=session.directory_id,
            share_id=shares[0] if shares else None,
            attachments=await self.attachments.of(session.id),
        )
