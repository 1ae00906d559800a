"""Generated changes to a folksonomy, and the same changes made the plain way."""

import numpy as np
import pyarrow as pa
from hypothesis import strategies as st

from folkgraph import Folksonomy
from folkgraph.data import NO_TIME
from folkgraph.data.changes import Changed, NewPost

_names = st.sampled_from(["0", "1", "15", "2", "3", "35", "7", "8", "é"])
_posts = st.dictionaries(
    st.tuples(_names, _names), st.dictionaries(_names, st.sampled_from([NO_TIME, 5, 9]), max_size=3)
)
_captions = st.dictionaries(_names, st.tuples(*[st.sampled_from([None, "one", "two"])] * 2), max_size=2)
steps = st.lists(st.tuples(_posts.filter(lambda posts: len(posts) < 12), _captions), min_size=2, max_size=5)


def built(posts, captions):
    """`posts` leads from a user and a resource to times by tag, and `captions` from a resource to title and text."""
    rows = [(user, tag, resource, at) for (user, resource), times in posts.items() for tag, at in times.items()]
    users, tags, resources = (pa.array([row[column] for row in rows], pa.large_string()) for column in range(3))
    titles, texts = (
        pa.array([captions.get(row[2], (None, None))[part] for row in rows], pa.string()) for part in (0, 1)
    )
    each, times = np.arange(len(rows)), np.array([row[3] for row in rows], np.int64)
    return Folksonomy.from_ids(users, tags, resources, each, each, each, times, titles, False, texts)


def replayed(changes):
    """After each step but the first, which is the base: the changed data, and the same built anew."""
    posts, captions, changed = {}, {}, None
    for new_posts, new_captions in changes:
        posts |= new_posts
        used = {resource for (_, resource), times in posts.items() if times}
        # As in a store: a resource that goes takes its caption along, and a post is read with its resource's.
        captions = {resource: caption for resource, caption in (captions | new_captions).items() if resource in used}
        if changed is None:
            changed = Changed.of(built(posts, captions))
            continue
        read = {
            resource: captions.get(resource, (None, None)) for resource in {*new_captions, *(r for _, r in new_posts)}
        }
        changed = changed.with_posts([NewPost(*pair, times) for pair, times in new_posts.items()], read)
        yield changed, built(posts, captions)
