// Drops the index of create_topic_index. Safe to repeat.
DROP INDEX folkgraph_Kind_folkrank_TOPIC IF EXISTS
