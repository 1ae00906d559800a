// An index on a topic's scores, for the label that replaces Kind. Safe to repeat.
CREATE RANGE INDEX folkgraph_Kind_folkrank_TOPIC IF NOT EXISTS FOR (node:Kind) ON (node.folkrank_TOPIC)
