"""What titles tell about tags, for `suggest_tags_for_title`. Words and keys follow that query's rules."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from folkgraph.data import Folksonomy

# Neo4j scores every title that has a word of the search, so a word of more titles than this is not searched for.
COMMON_FROM = 5_000
MOST_TITLES = 200_000  # that are read; an even sample stands for more
_TITLES_AT_ONCE = 10_000
_CHARACTERS, _WORDS_IN_A_MENTION = 300, 4


class TitleFacts(NamedTuple):
    tags: dict[str, Sequence[object]]  # columns: names, keys, trusts and priors
    common_words: list[str]


def title_facts(data: Folksonomy, titles_of: Callable[[Sequence[str]], Mapping[str, str]]) -> TitleFacts:
    """A tag's trust is the share of the titles that mention it whose resource has it, drawn a little towards a half."""
    names = data.tags.array.to_pylist()
    keys = [_key(words) or None for words in _words(names)]
    known, step = set(keys), math.ceil(len(data.resources) / MOST_TITLES)
    sample, used = np.arange(0, len(data.resources), step), Counter[str]()
    mentions: dict[str | None, list[int]] = {}
    for first in range(0, len(sample), _TITLES_AT_ONCE):
        ids = sample[first : first + _TITLES_AT_ONCE]
        titles = titles_of(resources := data.resources.take(ids))
        titled = {id_: titles[name] for id_, name in zip(ids.tolist(), resources, strict=True) if name in titles}
        for id_, words in zip(titled, _words(list(map(str, titled.values()))), strict=True):
            used.update({part for word in words for part in word.replace("#", "+").split("+") if part})
            for key in _keys_in(words) & known:
                mentions.setdefault(key, []).append(id_)

    tags, resources_of = np.arange(len(names)), [mentions.get(key, []) for key in keys]
    counts = np.array(list(map(len, resources_of)))
    mentioned = np.repeat(tags, counts)
    pairs = np.array([id_ for some in resources_of for id_ in some], np.int64) * len(names) + mentioned
    right = np.isin(pairs, data.resource_ids.astype(np.int64) * len(names) + data.tag_ids)
    trusts = (np.bincount(mentioned[right], minlength=len(names)) + 0.5) / (counts + 1)
    priors = np.bincount(data.tag_ids) / (len(data.post_starts) - 1)
    columns = {"names": names, "keys": keys, "trusts": trusts.tolist(), "priors": priors.tolist()}
    return TitleFacts(columns, sorted(word for word, count in used.items() if count * step > COMMON_FROM))


def _words(texts: list[str]) -> list[list[str]]:
    lower = pa.array([text[:_CHARACTERS].lower() for text in texts], pa.string())
    spaced = pc.replace_substring_regex(lower, r"[\p{Han}\p{Hiragana}]", r" \0 ")
    return [text.split() for text in pc.replace_substring_regex(spaced, r"[^\pL\pN\pM+#]", " ").to_pylist()]


def _key(words: list[str]) -> str:
    joined = "".join(words)
    return joined.removesuffix("s") if len(joined) > 3 else joined


def _keys_in(words: list[str]) -> set[str]:
    lengths = range(1, _WORDS_IN_A_MENTION + 1)
    return {_key(words[first : first + length]) for first in range(len(words)) for length in lengths}
