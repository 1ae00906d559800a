"""A few films, and ways to find things on a page."""

from contextlib import contextmanager

from folkgraph import Folksonomy

FILMS = {
    "1": ("Forrest Gump (1994)", "A kind man runs across America."),
    "2": ("Matrix, The (1999)", "A hacker fights the machines."),
    "3": ("Alien (1979)", "A creature hunts the crew of a spaceship."),
    "4": ("Aliens (1986)", "Marines fly a spaceship back to the creature."),
    "5": ("Amélie (2001)", "A waitress in Paris helps her neighbours."),
}
POSTS = [
    ("ann", "1", "drama,classic,wrong", "2020"),
    ("ann", "2", "sci-fi,action", "2020"),
    ("bob", "2", "sci-fi,classic", "2020"),
    ("bob", "3", "sci-fi,horror,classic", "2021"),
    ("1249", "3", "sci-fi,horror", "2021"),
    ("1249", "4", "scifi,action,classics", "2022"),
    ("dee", "3", "sci-fi,space", "2022"),
    ("hermit", "5", "paris", "2022"),
]


def films():
    rows = [
        (user, tag, film, f"{year}-03-01", *FILMS[film]) for user, film, tags, year in POSTS for tag in tags.split(",")
    ]
    columns = ("users", "tags", "resources", "times", "titles", "texts")
    return Folksonomy.from_columns(**dict(zip(columns, zip(*rows, strict=True), strict=True)))


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def listed(page, heading):
    return region(page, heading).locator(".name")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def chips(page):
    return page.locator(".chip bdi")


@contextmanager
def held(page, pattern):
    """Such requests reach the server only once the block ends."""
    waiting = []
    page.route(pattern, lambda route: route.continue_() if waiting is None else waiting.append(route))
    yield
    routes, waiting = waiting, None
    for route in routes:
        route.continue_()
