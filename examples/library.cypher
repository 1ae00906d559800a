// A made-up application: readers put books on shelves. Safe to repeat.
UNWIND [
  ['ann', 'Emma', ['classic', 'romance']],
  ['ann', 'Jane Eyre', ['classic', 'romance', 'gothic']],
  ['ann', 'Dracula', ['gothic']],
  ['bob', 'Dracula', ['classic', 'gothic', 'horror']],
  ['bob', 'Frankenstein', ['gothic', 'horror', 'science fiction']],
  ['cy', 'Frankenstein', ['classic', 'science fiction']],
  ['cy', 'The Time Machine', ['classic', 'science fiction']]
] AS row
MERGE (reader:Reader {login: row[0]})
MERGE (book:Book {title: row[1]})
MERGE (reader)-[:WROTE]->(review:Review)-[:OF]->(book)
FOREACH (name IN row[2] | MERGE (shelf:Shelf {name: name}) MERGE (review)-[:SHELVED]->(shelf))
