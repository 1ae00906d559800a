// The full-text index of titles, called NAME. Its analyser stems English words, and keeps all others. Safe to repeat.
CREATE FULLTEXT INDEX NAME IF NOT EXISTS FOR (resource:Resource) ON EACH [resource.title]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'english'}}
