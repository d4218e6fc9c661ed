"""Contents, stored once under their SHA-256, in a folder or in an S3 bucket.

Each owner, such as a workspace, has its own set. Deleting the owner then deletes exactly its blobs, with no
counting of references, and nobody can learn from a quick write that somebody else holds the same file.

While a backup runs, nothing is deleted: a deletion leaves a note, and is carried out afterwards.
"""

from quor.store.blobs.interface import BlobError, BlobStore, MissingBlob
from quor.store.blobs.opening import open_blobs
from quor.store.blobs.sets import Blobs, sweep_blobs

__all__ = ["BlobError", "BlobStore", "Blobs", "MissingBlob", "open_blobs", "sweep_blobs"]
