"""An application and its schema, as the tests of mappings need one."""

QUERY = """
// Who labelled what.
MATCH (p:Person)-[:SAVED]->(b:Bookmark)-[:OF]->(page:Page), (b)-[l:LABELLED]->(k:Keyword)
RETURN p AS user, k AS tag, page AS resource, l.on AS at, page.headline AS title; // the end
"""
NAMES = {"user": "login", "tag": "text", "resource": "url"}
MAPPING = {"query": QUERY, "property": "score", "save": True, "names": NAMES}


def add_bookmarks(cypher, triples):
    cypher(
        "UNWIND $rows AS row MERGE (p:Person {login: row[0]}) MERGE (k:Keyword {text: row[1]}) "
        "MERGE (page:Page {url: row[2]}) ON CREATE SET page.headline = 'On ' + row[2] "
        "MERGE (p)-[:SAVED]->(b:Bookmark)-[:OF]->(page) MERGE (b)-[l:LABELLED]->(k) "
        "ON CREATE SET l.on = date({year: 2000 + size(toString(row[2]))})",
        rows=[list(triple) for triple in dict.fromkeys(triples)],
    )


def values_of(cypher, key="score"):
    rows = cypher(
        "MATCH (n:Person|Keyword|Page) WHERE n[$key] IS NOT NULL "
        "RETURN CASE WHEN n:Person THEN 'user' WHEN n:Page THEN 'resource' ELSE 'tag' END, "
        "toString(coalesce(n.login, n.text, n.url)), n[$key]",
        key=key,
    )
    return {(kind, name): value for kind, name, value in rows}


def everything(cypher):
    return [
        cypher("MATCH (n) RETURN id(n), labels(n), properties(n) ORDER BY id(n)"),
        cypher("MATCH (a)-[r]->(b) RETURN id(a), type(r), properties(r), id(b) ORDER BY id(r)"),
        cypher("SHOW INDEXES YIELD name RETURN name ORDER BY name"),
    ]
