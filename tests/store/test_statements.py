import re
from pathlib import Path

import folkgraph
from folkgraph.store.statements import CYPHER, filled, native_indexes


def test_a_part_is_never_filled_in_itself():
    assert filled("(n:LABEL) n.KEY", label="`KEY`", key=r"`LABEL\1`") == r"(n:`KEY`) n.`LABEL\1`"


def test_every_line_of_the_schema_is_understood():
    assert len(native_indexes()) == (CYPHER / "store" / "schema.cypher").read_text().count(";")
    assert ("CONSTRAINT", "folkgraph_post_key", "Post", "key") in [index[1:] for index in native_indexes()]


def test_the_code_names_only_statements_that_exist():
    code = "".join(path.read_text(encoding="utf-8") for path in Path(folkgraph.__file__).parent.rglob("*.py"))
    named = set(re.findall(r"""(?:statement|_ask)\(\s*["']([^"']+)""", code))
    assert len(named) > 60
    assert [name for name in named if not (CYPHER / "store" / f"{name}.cypher").is_file()] == []
