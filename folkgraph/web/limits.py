"""How much one request may ask for, and how many may wait. docs/reference/http.md lists them."""

BODY_BYTES = 1 << 20
K = 1000
EXPLAINED = 100  # the longest list that comes with explanations
OFFSET = 1_000_000_000
SEEDS = 100  # of each kind; also tags typed so far, and tags to merge
CANDIDATES = 10_000
TAGS_IN_POST = 1000
BATCH = 1000
BATCH_RESULTS = 100_000  # a batch's length times its k
LINE = 4000  # characters of a name or a title
SECONDS_TO_SEND = 30  # for a whole request, with its body

WAITING_SUGGESTIONS = 1024
WAITING_ANALYSES = 64
WAITING_WRITES = 256
