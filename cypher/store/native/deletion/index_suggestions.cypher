// The index, called NAME, from a tag to the lists that hold it. Its analyser keeps each name whole. Safe to repeat.
CREATE FULLTEXT INDEX NAME IF NOT EXISTS FOR (node:User|Resource) ON EACH [node.suggestedTags]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'keyword', `fulltext.eventually_consistent`: false}}
