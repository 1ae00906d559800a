from tests.clusters import client, scheduler  # noqa: F401
