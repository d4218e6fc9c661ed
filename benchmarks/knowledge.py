"""Measures knowledge search on a collection in BEIR's layout: corpus.jsonl, queries.jsonl, qrels/test.tsv.

    .venv/bin/python -m benchmarks.knowledge quality FOLDER [--keep DIR]
    .venv/bin/python -m benchmarks.knowledge speed FOLDER [--keep DIR]

`quality` writes each document as a file, syncs the folder, and scores the hits. `speed` stores 100,000
passages made of the collection's sentences, with random vectors, and times its queries as a user who may read
only some. With --keep, a later run finds the index in DIR. Exits with 1 if the target is missed. For
PostgreSQL, set QUOR_DATABASE_URL to a new database.
"""

import argparse
import asyncio
import functools
import json
import math
import os
import random
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from time import perf_counter
from urllib.parse import quote, unquote

import numpy as np
from sqlalchemy import select

from quor.knowledge import documents, pgvector, tables
from quor.knowledge.embeddings import STORED_AS
from quor.knowledge.extraction import Section
from quor.runtime import open_runtime
from quor.settings import load_settings
from quor.store import new_id, open_store

SOURCES, DOCUMENTS, PASSAGES = 20, 1000, 5  # each in the one before


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def judgements(folder):
    gains = defaultdict(dict)
    for line in (folder / "qrels/test.tsv").read_text().splitlines()[1:]:
        query, document, gain = line.split("\t")
        if int(gain) > 0:
            gains[query][document] = int(gain)
    return [(q["text"], gains[q["_id"]]) for q in lines_of(folder / "queries.jsonl") if q["_id"] in gains]


def ndcg(ranked, gains):
    def worth(values):
        return sum(value / math.log2(rank + 2) for rank, value in enumerate(values[:10]))

    return worth([gains.get(each, 0) for each in ranked]) / worth(sorted(gains.values(), reverse=True))


async def quality(runtime, folder, work):
    knowledge, files = runtime.knowledge, work / "documents"
    if not files.exists():
        files.mkdir()
        for each in lines_of(folder / "corpus.jsonl"):
            text = f"{each.get('title', '')}\n\n{each['text']}\n"
            (files / f"{quote(each['_id'], safe='')}.txt").write_text(text)
    began = perf_counter()
    source = await knowledge.add(None, "folder", {"path": str(files)}, scope="organization", reuse=True)
    await knowledge.syncs.run(source.id)
    source = await knowledge.source(None, source.id)
    print(f"{source.documents:,} documents synced in {perf_counter() - began:.0f} s. {source.problem}")
    scores = []
    for query, gains in judgements(folder):
        answer = await knowledge.search(None, query)
        scores.append(ndcg([unquote(hit.path.removesuffix(".txt")) for hit in answer.hits], gains))
    for name, part in (("all", scores), ("1st, 3rd…", scores[::2]), ("2nd, 4th…", scores[1::2])):
        error = statistics.stdev(part) / len(part) ** 0.5
        print(f"nDCG@10, {name}: {statistics.mean(part):.3f} ± {error:.3f} ({len(part)} queries)")
    print(answer.note)
    return statistics.mean(scores) >= 0.44


def fill(source_id, sentences, model, size, connection):
    """One document in four names its readers, and half of those name our user."""
    for number in range(DOCUMENTS):
        row = dict.fromkeys(("own_title", "url", "version", "digest", "problem"), "")
        row |= {"id": new_id(), "source_id": source_id, "key": str(number), "path": f"{number}.txt"}
        row |= {"title": random.choice(sentences)[:60], "restricted": number % 4 == 0}
        names = ["other@example.com", *["reader@example.com"] * (number % 8 == 0)] * row["restricted"]
        pieces = [Section(place="", text=". ".join(random.choices(sentences, k=6))) for _ in range(PASSAGES)]
        documents.replace(connection, row, names, pieces)
    ours = select(tables.passages.c.id).join(tables.documents).filter_by(source_id=source_id)
    ids = connection.scalars(ours).all()
    vectors = np.random.default_rng().normal(size=(len(ids), size)) / size**0.5
    rows = zip(ids, vectors.astype(STORED_AS), strict=True)
    connection.execute(
        tables.vectors.insert(), [{"passage_id": i, "model": model, "vector": v.tobytes()} for i, v in rows]
    )


async def speed(runtime, folder, work):
    knowledge, began = runtime.knowledge, perf_counter()
    if not await runtime.users.all():
        owner = await runtime.users.add("owner@example.com", "admin")
        reader = await runtime.users.add("reader@example.com", "member")
        group = await runtime.groups.save(None, "Team", [reader.id])
        size = len(await knowledge.embedder.query("size")) // np.dtype(STORED_AS).itemsize
        sentences = [s for each in lines_of(folder / "corpus.jsonl") for s in each["text"].split(". ")]
        async with open_store() as (database, _):
            for number in range(SOURCES):
                scope = ("organization", "group", "organization", "group", "private")[number % 5]
                source = await knowledge.add(owner, "uploads", {}, scope=scope, group_ids=[group.id])
                await database.write_slowly(
                    functools.partial(fill, source.id, sentences, knowledge.embedder.name, size)
                )
            await pgvector.copy_all(database)
        print(f"{SOURCES * DOCUMENTS * PASSAGES:,} passages stored in {perf_counter() - began:.0f} s")
    reader, seconds = await runtime.users.with_email("reader@example.com"), []
    for query, _ in judgements(folder)[:101]:
        began = perf_counter()
        answer = await knowledge.search(reader, query)
        seconds.append(perf_counter() - began)
        assert answer.hits
        assert not answer.note, answer.note
    readable = sum(each.documents for each in await knowledge.sources(reader)) * PASSAGES
    median, slow = statistics.median(seconds[1:]), statistics.quantiles(seconds[1:], n=20)[-1]
    print(f"{readable:,} are readable. The first search, which loads the index, took {seconds[0]:.1f} s")
    print(f"Then: median {median * 1000:.0f} ms, 95th percentile {slow * 1000:.0f} ms")
    return median <= 0.15


async def main(measure, folder, work):
    os.environ["QUOR_HOME"] = str(work / f"home-{measure.__name__}")
    async with open_runtime(load_settings()) as runtime:
        return await measure(runtime, folder, work)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=["quality", "speed"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--keep", type=Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        chosen = {"quality": quality, "speed": speed}[given.measure]
        sys.exit(not asyncio.run(main(chosen, given.folder, (given.keep or Path(temporary)).absolute())))
