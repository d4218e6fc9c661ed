"""Runs inside a sandbox: unzip.py ZIP FOLDER NAME MOST_FILES MOST_BYTES extracts it as a desktop would.

It exits with 3 for too many files, with 4 for too many bytes, or with a sentence.
"""

import shutil
import stat
import sys
import unicodedata
import zipfile
import zlib
from pathlib import Path

LITTER = {"__macosx", ".ds_store", "thumbs.db", "desktop.ini", ".git"}
UTF8, ENCRYPTED, FROM_DOS = 0x800, 0x1, 0


def parts_of(member: zipfile.ZipInfo) -> list[str]:
    name = member.filename
    if not member.flag_bits & UTF8 and member.create_system != FROM_DOS:
        name = name.encode("cp437").decode(errors="replace")  # macOS writes UTF-8, and does not say so
    parts = unicodedata.normalize("NFC", name).replace("\\", "/").split("/")
    return [part for part in parts if part not in ("", ".", "..")]


def is_wanted(member: zipfile.ZipInfo, parts: list[str]) -> bool:
    special = stat.S_IFMT(member.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR)
    return bool(parts) and not special and not any(p.lower() in LITTER or p.startswith("._") for p in parts)


def extract(archive: zipfile.ZipFile, folder: Path, name: str, most_files: int, most_bytes: int) -> None:
    members = [(each, parts) for each in archive.infolist() if is_wanted(each, parts := parts_of(each))]
    files = {each for each, _ in members if not each.filename.endswith(("/", "\\"))}
    if len(files) > most_files or len(members) > 20 * most_files:
        sys.exit(3)
    if sum(each.file_size for each in files) > most_bytes:  # `zipfile` reads no further than these sizes
        sys.exit(4)
    if not files:
        sys.exit("It holds no files.")
    if any(each.flag_bits & ENCRYPTED for each in files):
        sys.exit("It has a password. Extract it yourself, and upload the files.")
    if len({parts[0] for _, parts in members}) > 1:
        folder /= name
    for member, parts in members:
        path = folder.joinpath(*parts)
        (path.parent if member in files else path).mkdir(parents=True, exist_ok=True)
        if member in files:
            with archive.open(member) as source, path.open("xb") as target:
                shutil.copyfileobj(source, target)
            path.chmod(0o755 if member.external_attr >> 16 & 0o100 else 0o644)


if __name__ == "__main__":
    try:
        with zipfile.ZipFile(sys.argv[1]) as opened:
            extract(opened, Path(sys.argv[2]), sys.argv[3], int(sys.argv[4]), int(sys.argv[5]))
    except (FileExistsError, NotADirectoryError) as error:
        sys.exit(f"It holds two things named {Path(error.filename).name}. Rename one, and make it again.")
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError) as error:
        sys.exit(f"It is damaged, or not a ZIP ({error}). Make it again, or upload the files themselves.")
