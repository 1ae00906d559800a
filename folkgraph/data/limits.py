"""How large input may be. Each limit is far above real use; docs/reference/formats.md lists them."""

# A Neo4j index key holds 8,164 bytes, and a post's key holds two names.
NAME_BYTES = 4_000
TEXT_CHARACTERS = 20_000  # about 3,000 words; what a text is about is clear long before that
TAGS_IN_POST = 10_000
NESTING = 100
ROW_BYTES = 4 << 20
UNPACKED_BYTES = 16 << 30
UNPACKED_RATIO = 200  # applies to what unpacks to more than UNPACKED_FREELY
UNPACKED_FREELY = 8 << 20
UNPACKED_LINES_RATIO = 20  # for each packed byte
UNPACKED_LINES_FREELY = 1_100_000  # a spreadsheet may save all of its 1,048,576 rows
SHEET_CELLS = 50_000_000
SPARSE_SHEET_CELLS = 2_000_000  # for a sheet whose rectangle is nearly all empty
ARCHIVE_PARTS = 10_000
