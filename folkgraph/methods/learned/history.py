"""Kernels that collect, for one post, what its user's and its resource's other posts say about each tag.

Each fills its own columns of `sheet`, which has a row for each tag that is mentioned, and its own entries of `about`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from folkgraph.compiler import kernel
from folkgraph.data import NO_TIME
from folkgraph.data.counts import Counts, Floats, TagCounts
from folkgraph.data.names import Ids
from folkgraph.data.posts import Positions
from folkgraph.data.times import Times

NEAREST_POSTS = 200  # of a user and of a resource: it bounds the cost of a query
LONGEST_ROW = 2000  # another user with more tags than this is not compared

# Columns of the sheet.
(
    USER_COUNT,
    USER_SHARE,
    RECENCY,
    ORDER_RECENCY,
    FAST_RECENCY,
    SESSION_SHARE,
    POSTS_SINCE,
    SECONDS_SINCE,
    ON_SIMILAR,
    ON_MOST_SIMILAR,
    ON_RECENT_SIMILAR,
    BEST_SIMILARITY,
    WITH_RESOURCE_TAGS,
    OFFERED,
    ADOPTED,
    RESOURCE_COUNT,
    RESOURCE_SHARE,
    RESOURCE_RECENCY,
    FROM_NEIGHBOURS,
    BEST_NEIGHBOUR,
    RESOURCE_BY_SIZE,
) = range(21)
COLUMNS = 21

# What is the same for every tag.
(
    USER_POSTS,
    USER_TAGS,
    USER_POST_SIZE,
    USER_GAP,
    SESSION_POSTS,
    USER_IMITATION,
    USER_REPETITION,
    NEAREST_SIMILARITY,
    RESOURCE_POSTS,
    RESOURCE_TAGS,
) = range(10)
ABOUT = 10


class History(NamedTuple):
    tags: Ids  # by assignment
    times: Times  # by assignment; empty without times
    post_starts: Positions
    post_users: Ids
    post_resources: Ids
    post_times: Times  # with undated posts as the oldest
    user_starts: Positions
    by_user: Positions  # posts, by user and then by time
    resource_starts: Positions
    by_resource: Positions
    of_users: TagCounts
    of_resources: TagCounts
    rarity: Floats  # by tag

    @classmethod
    def of(cls, counts: Counts, resources_by_tag: Positions) -> "History":
        data, posts = counts.data, counts.posts
        return cls(
            data.tag_ids,
            np.empty(0, np.int64) if data.times is None else data.times,
            posts.starts,
            posts.users,
            posts.resources,
            posts.sortable_times,
            counts.user_starts,
            np.lexsort((posts.sortable_times, posts.users)),
            counts.resource_starts,
            counts.by_resource,
            counts.of_users,
            counts.of_resources,
            np.log1p(len(data.resources) / resources_by_tag),
        )

    def sheet(self, user: int, resource: int, now: int) -> "Sheet":
        """A negative id is absent."""
        owners = (self.of_users, user), (self.of_resources, resource)
        rows = 1 + sum(int(table.starts[owner + 1] - table.starts[owner]) for table, owner in owners if owner >= 0)
        values, about = np.zeros((rows, COLUMNS), np.float32), np.zeros(ABOUT, np.float32)
        sheet = Sheet(np.zeros(len(self.rarity), np.int32), np.zeros(1, np.int64), values, about)
        if resource >= 0:
            _from_resource(self, user, resource, now, sheet)
        if user >= 0:
            _from_user(self, user, resource, now, sheet)
        return sheet


class Sheet(NamedTuple):
    rows: Ids  # by tag; row 0 stands for all that are not mentioned
    used: Positions  # one number: the last row
    values: NDArray[np.float32]
    about: NDArray[np.float32]


@kernel
def _row(sheet: Sheet, tag: int) -> int:
    if sheet.rows[tag] == 0:
        sheet.used[0] += 1
        sheet.rows[tag] = sheet.used[0]
    return int(sheet.rows[tag])


@kernel
def _seconds(time: int, now: int) -> float:
    return 1e10 if abs(time) == NO_TIME or abs(now) == NO_TIME else abs(now - time) / 1e6


@kernel
def _nearest(history: History, posts: Positions, now: int) -> tuple[Positions, Floats, Floats]:
    """Of posts in order of time, those nearest to `now`, with their distance in seconds and in posts.

    Posts of one moment share the mean of their places, since nothing says which came first.
    """
    low, high = 0, len(posts)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if history.post_times[posts[middle]] <= now else (low, middle)
    posts = posts[max(0, low - NEAREST_POSTS) : low + NEAREST_POSTS]
    count = min(len(posts), NEAREST_POSTS)
    seconds = np.array([_seconds(history.post_times[post], now) for post in posts])
    order = np.argsort(seconds, kind="mergesort")[:count]
    seconds, places, first = seconds[order], np.empty(count), 0
    for end in range(1, count + 1):
        if end == count or seconds[end] != seconds[first]:
            places[first:end] = (first + end - 1) / 2
            first = end
    return posts[order], seconds, places


@kernel
def _profile(history: History, table: TagCounts, owner: int, profile: Floats) -> None:
    """Write the owner's tags into a vector of zeros, as a unit vector of √count · rarity."""
    squares = 0.0
    for entry in range(table.starts[owner], table.starts[owner + 1]):
        profile[table.tags[entry]] = np.sqrt(table.counts[entry]) * history.rarity[table.tags[entry]]
        squares += profile[table.tags[entry]] ** 2
    for entry in range(table.starts[owner], table.starts[owner + 1]):
        profile[table.tags[entry]] /= np.sqrt(squares)


@kernel
def _cosine(history: History, table: TagCounts, owner: int, profile: Floats) -> float:
    product, squares = 0.0, 1e-12
    for entry in range(table.starts[owner], table.starts[owner + 1]):
        weight = np.sqrt(table.counts[entry]) * history.rarity[table.tags[entry]]
        product += weight * profile[table.tags[entry]]
        squares += weight * weight
    return float(product / np.sqrt(squares))


@kernel
def _from_resource(history: History, user: int, resource: int, now: int, sheet: Sheet) -> None:
    table, values = history.of_resources, sheet.values
    posts = history.by_resource[history.resource_starts[resource] : history.resource_starts[resource + 1]]
    sheet.about[RESOURCE_POSTS] = len(posts)
    sheet.about[RESOURCE_TAGS] = table.starts[resource + 1] - table.starts[resource]
    for entry in range(table.starts[resource], table.starts[resource + 1]):
        row = _row(sheet, table.tags[entry])
        values[row, RESOURCE_COUNT] = table.counts[entry]
        values[row, RESOURCE_SHARE] = table.counts[entry] / (len(posts) + 1)
    profile = np.zeros(len(sheet.rows))
    if user >= 0:
        _profile(history, history.of_users, user, profile)
    posts, _, places = _nearest(history, posts, history.post_times[posts[-1]] if now == NO_TIME else now)
    weights = 1 / (places + 2)
    weights /= weights.sum()
    for place, post in enumerate(posts):
        other, likeness = history.post_users[post], 0.0
        if user >= 0 and history.of_users.starts[other + 1] - history.of_users.starts[other] <= LONGEST_ROW:
            likeness = _cosine(history, history.of_users, other, profile)
        tags = history.tags[history.post_starts[post] : history.post_starts[post + 1]]
        for tag in tags:
            row = sheet.rows[tag]
            values[row, RESOURCE_RECENCY] += weights[place]
            values[row, RESOURCE_BY_SIZE] += 1 / len(tags) / (len(posts) + 1)
            values[row, FROM_NEIGHBOURS] += likeness**2 / np.sqrt(len(posts))
            values[row, BEST_NEIGHBOUR] = max(values[row, BEST_NEIGHBOUR], likeness)


@kernel
def _from_user(history: History, user: int, resource: int, now: int, sheet: Sheet) -> None:
    table, values, about = history.of_users, sheet.values, sheet.about
    posts = history.by_user[history.user_starts[user] : history.user_starts[user + 1]]
    uses = table.counts[table.starts[user] : table.starts[user + 1]].sum()
    about[USER_POSTS], about[USER_TAGS] = len(posts), table.starts[user + 1] - table.starts[user]
    about[USER_POST_SIZE], about[USER_REPETITION] = uses / len(posts), 1 - about[USER_TAGS] / uses
    for entry in range(table.starts[user], table.starts[user + 1]):
        row = _row(sheet, table.tags[entry])
        values[row, USER_COUNT] = table.counts[entry]
        values[row, USER_SHARE] = table.counts[entry] / (len(posts) + 1)
    moment = history.post_times[posts[-1]] if now == NO_TIME else now
    posts, seconds, places = _nearest(history, posts, moment)
    about[USER_GAP] = -1 if now == NO_TIME else seconds[0]
    _recency(history, posts, seconds, places, moment, sheet)
    _adoption(history, posts, sheet)
    if resource >= 0:
        _similarity(history, posts, places, resource, sheet)


@kernel
def _recency(history: History, posts: Positions, seconds: Floats, places: Floats, now: int, sheet: Sheet) -> None:
    values = sheet.values
    by_time, by_order, by_few = (seconds + 1) ** -0.5, 1 / (places + 1), 0.6**places + 1e-30
    time_sum, order_sum, few_sum = by_time.sum(), by_order.sum(), by_few.sum()
    in_session = seconds <= seconds[0] + 3600
    session = sheet.about[SESSION_POSTS] = in_session.sum()
    for place in range(len(posts) - 1, -1, -1):
        for assignment in range(history.post_starts[posts[place]], history.post_starts[posts[place] + 1]):
            row = sheet.rows[history.tags[assignment]]
            values[row, RECENCY] += by_time[place] / time_sum
            values[row, ORDER_RECENCY] += by_order[place] / order_sum
            values[row, FAST_RECENCY] += by_few[place] / few_sum
            values[row, SESSION_SHARE] += in_session[place] / session
            # As reciprocals, so that 0 is never. A tag can be added to a post long after it was made.
            values[row, POSTS_SINCE] = by_order[place]
            if len(history.times):
                since = _seconds(history.times[assignment], now)
                values[row, SECONDS_SINCE] = max(values[row, SECONDS_SINCE], 1 / (since + 1))


@kernel
def _adoption(history: History, posts: Positions, sheet: Sheet) -> None:
    """How often others had put a tag on the user's resources, and how often the user then gave it too."""
    table, values, shared, given = history.of_resources, sheet.values, 0, 0
    for post in posts:
        own, end, resource = history.post_starts[post], history.post_starts[post + 1], history.post_resources[post]
        given += end - own
        for entry in range(table.starts[resource], table.starts[resource + 1]):
            is_own = 1 if own < end and history.tags[own] == table.tags[entry] else 0  # both are in rising order
            own += is_own
            if table.counts[entry] > is_own:
                shared += is_own
                row = sheet.rows[table.tags[entry]]
                if row > 0:
                    values[row, OFFERED] += 1
                    values[row, ADOPTED] += is_own
    sheet.about[USER_IMITATION] = shared / given
    values[:, ADOPTED] = (values[:, ADOPTED] + shared / given / 2) / (values[:, OFFERED] + 1)


@kernel
def _similarity(history: History, posts: Positions, places: Floats, resource: int, sheet: Sheet) -> None:
    """The user's own tags on resources that are tagged like this one."""
    values, profile = sheet.values, np.zeros(len(sheet.rows))
    _profile(history, history.of_resources, resource, profile)
    cosines = np.array([_cosine(history, history.of_resources, history.post_resources[at], profile) for at in posts])
    sheet.about[NEAREST_SIMILARITY] = cosines.max()
    mild, sharp, recent = cosines**2, cosines**6, cosines**2 / (places + 1)
    mild, sharp, recent = mild / (mild.sum() + 1e-2), sharp / (sharp.sum() + 1e-6), recent / (recent.sum() + 1e-3)
    for place, post in enumerate(posts):
        tags = history.tags[history.post_starts[post] : history.post_starts[post + 1]]
        overlap = 0.0
        for tag in tags:
            overlap += profile[tag]
        for tag in tags:
            row = sheet.rows[tag]
            values[row, ON_SIMILAR] += mild[place]
            values[row, ON_MOST_SIMILAR] += sharp[place]
            values[row, ON_RECENT_SIMILAR] += recent[place]
            values[row, BEST_SIMILARITY] = max(values[row, BEST_SIMILARITY], cosines[place])
            values[row, WITH_RESOURCE_TAGS] += (overlap - profile[tag]) / min(values[row, USER_COUNT] + 1, len(posts))


@kernel
def leaders(scores: Floats, count: int, chosen: NDArray[np.bool_]) -> None:
    """Mark the `count` highest scores above 0. Of equal ones, the first win."""
    count = min(count, len(scores))
    tops, places = np.zeros(count), np.full(count, -1)
    for place in range(len(scores)):
        if scores[place] > tops[-1]:
            slot = count - 1
            while slot > 0 and scores[place] > tops[slot - 1]:
                tops[slot], places[slot] = tops[slot - 1], places[slot - 1]
                slot -= 1
            tops[slot], places[slot] = scores[place], place
    chosen[places[places >= 0]] = True


@kernel
def places(scores: Floats) -> Positions:
    """How many others are ahead, in each column."""
    ahead = np.zeros(scores.shape, np.int64)
    for row in range(len(scores)):
        for other in range(len(scores)):
            for column in range(scores.shape[1]):
                ahead[row, column] += scores[other, column] > scores[row, column]
    return ahead
