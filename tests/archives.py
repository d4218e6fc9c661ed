import io
import zipfile


def zipped(files):
    """Names are kept as given. A value is the content, or the content and a mode."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            content, mode = content if isinstance(content, tuple) else (content, 0)
            info = zipfile.ZipInfo(name)
            info.external_attr = mode << 16
            archive.writestr(info, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


async def incoming(files):
    async def chunks(content):
        yield content if isinstance(content, bytes) else content.encode()

    for name, content in files.items():
        yield name, chunks(content)
