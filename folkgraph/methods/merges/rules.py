"""Which pairs are proposed, and their scores. The weaker the link between two names, the more their use must show."""

import numpy as np
from numpy.typing import NDArray

from folkgraph.data.counts import Floats
from folkgraph.data.names import Ids, Mask
from folkgraph.methods.merges.names import Likeness
from folkgraph.methods.merges.usage import Evidence

ESTABLISHED = 5  # uses
COMPARED = 4  # uses that a tag needs to be compared with tags of unrelated names
FOLLOWED = 8  # and to be taken for an earlier or later name of one
_APART = 0.03  # of posts may have both tags: nobody gives a thing two names, but everybody gives it related tags
# The score with no evidence, and with the most.
_SCORES = {
    Likeness.UNSEEN: (1, 1),
    Likeness.SPELLING: (0.8, 1),
    Likeness.BRITISH: (0.8, 1),
    Likeness.PLURAL: (0.65, 0.95),
    Likeness.SLIP: (0.5, 0.9),
    Likeness.TYPO: (0.4, 0.8),
    Likeness.INITIALS: (0.45, 0.85),
    Likeness.TWO_INITIALS: (0.35, 0.75),
    Likeness.SHORTENED: (0.35, 0.75),
    Likeness.NONE: (0.35, 0.7),
}


def scores(links: NDArray[np.int8], rare: Ids, common: Ids, counts: Floats, evidence: Evidence) -> Floats:
    """From 0 to 1, and 0 for a pair that is not proposed."""
    likeness, fit = evidence.likeness, evidence.fit
    proposed = _variants(links, counts[rare], counts[common], evidence)
    proposed |= _renamed(links, rare, common, counts, evidence) | _interchangeable(rare, common, evidence)
    support = np.maximum(likeness.value, fit.value) / (1 + np.minimum(likeness.error, fit.error))
    least, most = np.array([_SCORES[link] for link in Likeness])[links].T
    return np.where(proposed, least + (most - least) * support, 0)


def _variants(links: NDArray[np.int8], uses: Floats, common_uses: Floats, evidence: Evidence) -> Mask:
    """Whether the use of two tags bears out the link between their names."""
    (likeness, likeness_error), (fit, fit_error) = evidence.likeness, evidence.fit
    sure_fit, recurs, is_established = fit - fit_error, uses >= 3, uses >= ESTABLISHED
    differ, is_stray = _differ(evidence), 3 * uses <= common_uses
    same = (likeness >= 0.75) & (likeness - likeness_error >= 0.5) & recurs
    fits = (sure_fit >= 0.6) & (likeness >= 0.6)
    could_fit = ~is_established & ((fit >= 0.3) | (fit_error > 0.8))
    borne_out = {
        Likeness.UNSEEN: np.ones(len(links), bool),
        Likeness.SPELLING: ~(differ & is_established),
        Likeness.BRITISH: ~(differ & is_established),
        Likeness.PLURAL: ~(differ & recurs),
        Likeness.SLIP: same | is_stray & ((sure_fit >= 0.3) | could_fit),
        Likeness.TYPO: same | is_stray & (sure_fit >= np.where(is_established, 0.5, 0.3)),
        Likeness.INITIALS: (sure_fit >= 0.4) & (likeness >= 0.5),
        Likeness.TWO_INITIALS: same | fits | recurs & (fit >= 0.7) & (sure_fit >= 0.25) & (likeness >= 0.6),
        # A word that only starts like another is often related to it, and then in the same posts.
        Likeness.SHORTENED: (same | fits & recurs & (likeness >= 0.8)) & (evidence.together <= 0.1),
    }
    return np.select([links == link for link in borne_out], list(borne_out.values()), False)


def _differ(evidence: Evidence) -> Mask:
    """Whether two tags are used on different things."""
    alike = np.maximum(evidence.likeness.value, evidence.fit.value)
    error = np.minimum(evidence.likeness.error, evidence.fit.error)
    return (evidence.shared < 0.1) & ((alike + error < 0.5) | (alike < 0.2) & (error < 0.7))


def _renamed(links: NDArray[np.int8], rare: Ids, common: Ids, counts: Floats, evidence: Evidence) -> Mask:
    """One tag began as the other ended, on the same kind of thing. With more tags, more pairs do so by chance."""
    likeness = evidence.likeness
    odds = 6 * likeness.value + 0.8 * evidence.handover + 2 * np.log(evidence.sittings.clip(1, 40)) - 11
    odds += 2.5 * (links != Likeness.NONE) - 0.8 * np.log(max(np.count_nonzero(counts >= FOLLOWED) / 300, 0.7))
    follows = (evidence.mixing <= 0.01) & (evidence.together <= _APART) & (counts[rare] >= FOLLOWED)
    follows &= evidence.are_common | (links != Likeness.NONE)  # one person's private list is no other's
    odds = np.where(follows & (likeness.value >= 0.4) & (likeness.error <= 0.45), odds, -np.inf)
    return (odds > 0) & (odds >= _best_rival(odds, rare, common))


def _interchangeable(rare: Ids, common: Ids, evidence: Evidence) -> Mask:
    """Two tags are used alike and never together, and no third tag comes close to either."""
    likeness, fit = evidence.likeness, evidence.fit
    alike = (likeness.value >= 0.85) & (likeness.value - 2 * likeness.error >= 0.6) & (evidence.resources >= 10)
    # Different people on the very same few resources give no likeness, as no resource recurs within a tag.
    overlap = np.minimum(evidence.shared, evidence.covered)
    coincide = (overlap >= 0.75) & (np.minimum(evidence.sittings, evidence.resources) >= COMPARED)
    closeness = np.maximum(np.where(fit.error < 0.5, likeness.value, 0), overlap)
    is_alone = closeness - _best_rival(closeness, rare, common) >= 0.2
    return (alike | coincide) & is_alone & (evidence.together <= _APART)


def _best_rival(merits: Floats, rare: Ids, common: Ids) -> Floats:
    """For each pair, the highest merit of another pair with one of its tags."""
    tags, both = np.append(rare, common), np.tile(merits, 2)
    order = np.lexsort((-both, tags))
    firsts = tags[order].searchsorted(tags)
    rivals = firsts + (order[firsts] == np.arange(len(tags)))  # the best of the tag, or else the second best
    rivals = np.append(order, -1)[rivals]
    found: Floats = np.where((rivals >= 0) & (tags[rivals] == tags), both[rivals], -1.0).reshape(2, -1).max(axis=0)
    return found
