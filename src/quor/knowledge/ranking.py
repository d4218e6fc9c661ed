"""Scores passages by their words and their meaning. What a user may not read takes no part in any figure."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np
from sqlalchemy import Connection

from quor.knowledge.index import INDEXED, Floats, Mask, Numbers, Snapshot
from quor.knowledge.meanings import Meanings
from quor.knowledge.stems import stems_of
from quor.knowledge.tables import passages

K1, B = 1.2, 0.75  # BM25's usual values
MEANING = 0.5  # its share of a score; words have the rest
FEEDBACK = 0.5  # its share of the second query; the user's own has the rest
FEEDBACK_PASSAGES, FEEDBACK_WORDS = 5, 10
UNRELATED = 0.2  # less similar than this, with no word in common, is no hit
CANDIDATES = 1000
_MOST_WORDS = 48
_COMMON = """a about after again all also am an and any anyone anything are as at be because been before being
between both but by can could did do does doing during each for from had has have having he her here him his
how i if in into is it its just me more most much must my no nor not of on onto or other our please s shall
she should so some such t than that the their them then there these they this those through to too until upon
us very was we were what when where whether which while who whom whose why will with would you your"""
_STOP_WORDS = frozenset(_COMMON.split())
_STOP_STEMS = frozenset(stems_of(_COMMON)[0])


class Ranking:
    """For one search."""

    def __init__(self, connection: Connection, index: Snapshot, readable: Mask) -> None:
        self._connection = connection
        self._index = index
        self._readable = readable
        self._damping = (K1 * (1 - B + B * index.words / index.words[readable].mean())).astype(np.float32)
        self._postings: dict[str, tuple[Numbers, Floats]] = {}

    def best(self, query: str, meanings: Meanings | None) -> tuple[Numbers, Floats]:
        """Positions and their scores, best first."""
        readable = self._readable
        words = self._by_words(Counter(stems_of(_telling(query))[0][:_MOST_WORDS]))
        embedded = meanings.embedded if meanings else np.zeros_like(readable)
        similar = meanings.similar if meanings else np.zeros_like(words)
        scores = _fused(words, similar, embedded)
        found = _highest(scores, readable)
        if not len(found):
            return found, scores[found]

        # The best passages say what the query is about in more words than it has, so the others are scored
        # again by their likeness to those: in words as in RM3, and in meaning as in Rocchio's method.
        leaders = found[:FEEDBACK_PASSAGES]
        weights = scores[leaders] ** 2 / (scores[leaders] ** 2).sum()
        words = (1 - FEEDBACK) * words + FEEDBACK * self._by_words(self._typical(leaders, weights))
        similar = similar[found]
        if meanings:
            vectors = meanings.vectors_at(found)
            moved = (1 - FEEDBACK) * meanings.query + FEEDBACK * weights @ vectors[: len(leaders)]
            similar = np.einsum("ij,j->i", vectors, moved / np.linalg.norm(moved))
        scores = _fused(words[found] / (words[found].max() or 1), similar, embedded[found])
        order = np.argsort(-scores, kind="stable")
        return found[order], scores[order]

    def _by_words(self, weights: Mapping[str, float]) -> Floats:
        """With 1 for the best."""
        scores = np.zeros(len(self._index.ids), np.float32)
        for stem, weight in weights.items():
            if stem not in self._postings:
                self._postings[stem] = self._bm25(stem)
            positions, worth = self._postings[stem]
            scores[positions] += weight * worth
        return scores / (scores.max() or np.float32(1))

    def _bm25(self, stem: str) -> tuple[Numbers, Floats]:
        """As if the readable passages were all that there is."""
        everywhere, counts = self._index.postings(self._connection, stem)
        kept = np.flatnonzero(self._readable.take(everywhere))
        positions, times = everywhere[kept].astype(np.int64), counts[kept].astype(np.float32)
        rarity = np.log((np.count_nonzero(self._readable) + 1) / (len(positions) + 0.5), dtype=np.float32)
        return positions, rarity * times / (times + self._damping[positions])

    def _typical(self, positions: Numbers, weights: Floats) -> dict[str, float]:
        shares: defaultdict[str, float] = defaultdict(float)
        ids = self._index.ids[positions].tolist()
        texts = {row[0]: row[1] for row in self._connection.execute(INDEXED.where(passages.c.id.in_(ids)))}
        for stems, weight in zip(stems_of(*(texts[each] for each in ids)), weights.tolist(), strict=True):
            for stem in stems:
                shares[stem] += weight / len(stems)
        telling = (stem for stem in shares if stem not in _STOP_STEMS)
        return {stem: shares[stem] for stem in heapq.nlargest(FEEDBACK_WORDS, telling, shares.__getitem__)}


def _fused(words: Floats, similar: Floats, embedded: Mask) -> Floats:
    """Scores are added, not ranks, so that a clear lead in one of the two counts as a clear lead."""
    meaning = np.maximum(similar - UNRELATED, 0) / (similar.max(where=embedded, initial=0.5) - UNRELATED)
    return np.where(embedded, (1 - MEANING) * words + MEANING * meaning, words).astype(np.float32)


def _highest(scores: Floats, eligible: Mask) -> Numbers:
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
