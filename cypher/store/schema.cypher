// The constraints and indexes of the store. Safe to repeat.
CREATE CONSTRAINT folkgraph_state IF NOT EXISTS FOR (state:FolkGraph) REQUIRE state.id IS UNIQUE;
CREATE CONSTRAINT folkgraph_lock IF NOT EXISTS FOR (lock:FolkGraphLock) REQUIRE lock.name IS UNIQUE;
CREATE CONSTRAINT folkgraph_alias_name IF NOT EXISTS FOR (alias:FolkGraphAlias) REQUIRE alias.name IS UNIQUE;
CREATE CONSTRAINT folkgraph_user_name IF NOT EXISTS FOR (user:User) REQUIRE user.name IS UNIQUE;
CREATE CONSTRAINT folkgraph_tag_name IF NOT EXISTS FOR (tag:Tag) REQUIRE tag.name IS UNIQUE;
CREATE CONSTRAINT folkgraph_resource_name IF NOT EXISTS FOR (resource:Resource) REQUIRE resource.name IS UNIQUE;
CREATE CONSTRAINT folkgraph_post_key IF NOT EXISTS FOR (post:Post) REQUIRE post.key IS UNIQUE;
CREATE RANGE INDEX folkgraph_user_rank IF NOT EXISTS FOR (user:User) ON (user.rank);
CREATE RANGE INDEX folkgraph_tag_rank IF NOT EXISTS FOR (tag:Tag) ON (tag.rank);
CREATE RANGE INDEX folkgraph_resource_rank IF NOT EXISTS FOR (resource:Resource) ON (resource.rank);
CREATE RANGE INDEX folkgraph_change_at IF NOT EXISTS FOR (entry:FolkGraphChange) ON (entry.at);
