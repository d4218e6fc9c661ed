"""Company knowledge: its sources, their documents, and search."""

from typing import Annotated, Any

from fastapi import Query, Request
from pydantic import BaseModel, Field, StringConstraints

from quor.errors import QuorError
from quor.knowledge import (
    DocumentListing,
    Kind,
    KnowledgeAnswer,
    KnowledgeSource,
    Scope,
    WholeDocument,
    connectors,
)
from quor.server import uploads
from quor.server.paging import Offset
from quor.server.routing import Routes
from quor.server.state import Caller, Quor

router = Routes(prefix="/knowledge", tags=["knowledge"])

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]


class SourceKind(BaseModel):
    kind: Kind
    title: str
    app_id: str | None = Field(description="The App that the caller must have connected.")
    options: dict[str, Any] = Field(description="The JSON Schema of its options.")


class NewKnowledgeSource(BaseModel):
    kind: Kind
    options: dict[str, Any] = {}
    name: Name | None = None
    scope: Scope = Field(default="private", description="`organization` is for admins.")
    group_ids: list[str] = Field(default=[], max_length=1000, description="For the scope `group`.")


class KnowledgeSourceChange(BaseModel):
    name: Name | None = None
    scope: Scope | None = None
    group_ids: list[str] | None = Field(default=None, max_length=1000, description="With the scope `group`.")


@router.get("/search")
async def search_knowledge(
    query: Annotated[str, Query(min_length=1, max_length=2000)],
    quor: Quor,
    caller: Caller,
    limit: Annotated[int, Query(ge=1, le=100)] = 10,
) -> KnowledgeAnswer:
    """The best passage of each document, best first."""
    return await quor.knowledge.search(caller, query, limit)


@router.get("/kinds")
async def list_source_kinds(caller: Caller) -> list[SourceKind]:
    """Those that the caller may add."""
    return [
        SourceKind(
            kind=kind,
            title=title,
            app_id=kind if kind in connectors.APPS else None,
            options=connectors.options_of(kind).model_json_schema(),
        )
        for kind, title in connectors.TITLES.items()
        if kind != "folder" or caller.role == "admin"
    ]


@router.get("/sources")
async def list_knowledge_sources(quor: Quor, caller: Caller) -> list[KnowledgeSource]:
    return await quor.knowledge.sources(caller)


@router.post("/sources")
async def add_knowledge_source(new: NewKnowledgeSource, quor: Quor, caller: Caller) -> KnowledgeSource:
    """Its first sync starts at once; read the source again to follow it."""
    source = await quor.knowledge.add(
        caller, new.kind, new.options, name=new.name or "", scope=new.scope, group_ids=new.group_ids
    )
    quor.gateway.note_change(caller.id, f"Knowledge source {source.name}: added, {new.kind}, {new.scope}")
    return source


@router.get("/sources/{source_id}")
async def get_knowledge_source(source_id: str, quor: Quor, caller: Caller) -> KnowledgeSource:
    return await quor.knowledge.source(caller, source_id)


@router.patch("/sources/{source_id}")
async def change_knowledge_source(
    source_id: str, change: KnowledgeSourceChange, quor: Quor, caller: Caller
) -> KnowledgeSource:
    if change.group_ids is not None and not change.scope:
        raise QuorError("Nothing was changed. Send `group_ids` together with the scope `group`.")
    source = await quor.knowledge.change(caller, source_id, change.name, change.scope, change.group_ids or ())
    if change.scope:
        quor.gateway.note_change(caller.id, f"Knowledge source {source_id}: now {change.scope}")
    return source


@router.delete("/sources/{source_id}", status_code=204)
async def delete_knowledge_source(source_id: str, quor: Quor, caller: Caller) -> None:
    await quor.knowledge.delete(caller, source_id)
    quor.gateway.note_change(caller.id, f"Knowledge source {source_id}: deleted")


@router.post("/sources/{source_id}/sync")
async def sync_knowledge_source(source_id: str, quor: Quor, caller: Caller) -> KnowledgeSource:
    """Asks for a sync, and does not wait for it. Files that could not be read are tried again."""
    return await quor.knowledge.request_sync(caller, source_id)


@router.post("/sources/{source_id}/files", openapi_extra=uploads.OPENAPI)
async def upload_knowledge(source_id: str, request: Request, quor: Quor, caller: Caller) -> list[str]:
    """To a source of the kind `uploads`: one or more files, all kept or none. A name may hold folders, a ZIP
    is extracted, and a file replaces the one of its path. Answers with the paths; 413 past a limit."""
    await quor.knowledge.source(caller, source_id)
    files = uploads.IncomingFiles(request, (await quor.knowledge.limits()).total, "a user's knowledge")
    return await quor.knowledge.upload(caller, source_id, files.each())


@router.get("/sources/{source_id}/documents")
async def list_knowledge_documents(
    source_id: str,
    quor: Quor,
    caller: Caller,
    problems: Annotated[bool, Query(description="Only those that could not be read.")] = False,
    offset: Offset = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> DocumentListing:
    """By path."""
    return await quor.knowledge.documents(caller, source_id, problems=problems, offset=offset, limit=limit)


@router.get("/documents/{document_id}")
async def get_knowledge_document(document_id: str, quor: Quor, caller: Caller) -> WholeDocument:
    """A citation links to the page's `/knowledge/documents/ID?passage=N`, N being a passage's `number`."""
    return await quor.knowledge.document(caller, document_id)


@router.delete("/documents/{document_id}", status_code=204)
async def delete_knowledge_document(document_id: str, quor: Quor, caller: Caller) -> None:
    """Only one that was uploaded."""
    source = await quor.knowledge.delete_upload(caller, document_id)
    if source.scope == "organization":
        quor.gateway.note_change(caller.id, f"Knowledge source {source.name}: a file was deleted")
