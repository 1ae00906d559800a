// How many nodes have a list of suggestions, for the label that replaces Kind. Reads only.
MATCH (node:Kind)
RETURN count(node.suggestedTags) AS count
