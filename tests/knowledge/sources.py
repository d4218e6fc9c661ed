"""Steps that the tests of knowledge share."""

from quor.knowledge.items import Item


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


async def synced(knowledge, kind, user=None, scope="organization", **options):
    source = await knowledge.add(user, kind, options, scope=scope, reuse=True)
    await knowledge.syncs.run(source.id)
    return await knowledge.source(user, source.id)


async def found(knowledge, query, user=None):
    return [hit.path for hit in (await knowledge.search(user, query)).hits]


async def contents(knowledge, source, user=None):
    """Each document's path, and its problem."""
    return {each.path: each.problem for each in (await knowledge.documents(user, source.id)).documents}


class Service:
    """Takes the place of any connector. Each of `documents` is a text, or an error, and an item's fields."""

    def __init__(self, monkeypatch):
        self.documents = {}
        self.fetched = []
        self.failure = None
        monkeypatch.setattr("quor.knowledge.connectors.items", lambda *_: self._items())

    async def _items(self):
        for key, (text, fields) in self.documents.items():

            async def content(key=key, text=text):
                self.fetched.append(key)
                if isinstance(text, Exception):
                    raise text
                yield text.encode()

            yield Item(
                **{"key": key, "path": key, "suffix": ".md", "version": str(text)} | fields, content=content
            )
        if self.failure:
            raise self.failure
