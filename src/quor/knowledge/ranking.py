"""Scores passages by their words and their meaning. What a user may not read takes no part in any figure."""

import re
from collections import Counter

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from quor.knowledge import fulltext
from quor.knowledge.index import Floats, Numbers, Snapshot

Mask = NDArray[np.bool_]

K1, B = 1.2, 0.75  # BM25's usual values
MEANING = 0.5  # its share of a score; words have the rest
FEEDBACK_PASSAGES, FEEDBACK = 3, 0.5
UNRELATED = 0.2  # less similar than this, with no word in common, is no hit
CANDIDATES = 1000
_MOST_WORDS = 48
_COMMON = """a about after again all also am an and any anyone anything are as at be because been before being
between both but by can could did do does doing during each for from had has have having he her here him his
how i if in into is it its just me more most much must my no nor not of on onto or other our please s shall
she should so some such t than that the their them then there these they this those through to too until upon
us very was we were what when where whether which while who whom whose why will with would you your"""
_STOP_WORDS = frozenset(_COMMON.split())


def numbers_in(text: str | None) -> Numbers:
    return np.fromstring(text or "", np.int64, sep=",")


def by_words(connection: Connection, index: Snapshot, readable: Mask, query: str) -> Floats:
    """BM25, as if the readable passages were all that there is."""
    scores, count = np.zeros(len(index.ids), np.float32), int(readable.sum())
    damping = K1 * (1 - B + B * index.words / max(index.words[readable].mean(), 1))
    for stem, times in Counter(fulltext.stems_of(_telling(query))[:_MOST_WORDS]).items():
        ids, frequencies = np.unique(numbers_in(fulltext.occurrences(connection, stem)), return_counts=True)
        positions = np.searchsorted(index.ids, ids)
        kept = readable[positions]
        positions, frequencies = positions[kept], frequencies[kept]
        rarity = np.log(1 + (count - len(positions) + 0.5) / (len(positions) + 0.5))
        scores[positions] += times * rarity * frequencies / (frequencies + damping[positions])
    return scores


def rank(index: Snapshot, readable: Mask, words: Floats, query: Floats | None) -> tuple[Numbers, Floats]:
    """Positions and their scores, best first."""
    words = words / (words.max() or 1)
    if query is None:
        best = _best(words, words > 0)
        return best, words[best]
    embedded, similar = index.embedded(), index.similarities(query)
    scores = _fused(words, similar, embedded & readable)
    best = _best(scores, readable & ((words > 0) | (similar >= UNRELATED)))
    if not len(best):
        return best, scores[best]
    # Rocchio's feedback: the best passages say what the query is about in more words than it has.
    vectors, leaders = index.vectors_at(best), scores[best[:FEEDBACK_PASSAGES]]
    moved = (1 - FEEDBACK) * query + FEEDBACK * (leaders / leaders.sum()) @ vectors[:FEEDBACK_PASSAGES]
    scores = _fused(words[best], vectors @ (moved / np.linalg.norm(moved)), embedded[best])
    order = np.argsort(-scores, kind="stable")
    return best[order], scores[order]


def _fused(words: Floats, similar: Floats, embedded: Mask) -> Floats:
    """Scores are added, not ranks, so that a clear lead in one of the two counts as a clear lead."""
    meaning = np.maximum(similar - UNRELATED, 0) / (similar.max(where=embedded, initial=0.5) - UNRELATED)
    return np.where(embedded, (1 - MEANING) * words + MEANING * meaning, words).astype(np.float32)


def _best(scores: Floats, eligible: Mask) -> Numbers:
    positions = np.flatnonzero(eligible & (scores > 0))
    if len(positions) > CANDIDATES:
        positions = np.sort(positions[np.argpartition(-scores[positions], CANDIDATES)[:CANDIDATES]])
    return positions[np.argsort(-scores[positions], kind="stable")]


def _telling(query: str) -> str:
    """Without the words that any text has, unless they are all there is, or are capitals as in IT or US."""

    def unless_common(word: re.Match[str]) -> str:
        acronym = len(word[0]) > 1 and word[0].isupper() and not query.isupper()
        return word[0] if acronym or word[0].lower() not in _STOP_WORDS else ""

    rest = re.sub(r"\w+", unless_common, query)
    return rest if re.search(r"\w", rest) else query
