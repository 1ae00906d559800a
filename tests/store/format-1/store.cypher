// A store as commit e612948 wrote it, with ranks, a merge, a saved topic and lists.
CREATE CONSTRAINT `folkgraph_alias_name` FOR (n:`FolkGraphAlias`) REQUIRE (n.`name`) IS UNIQUE;
CREATE CONSTRAINT `folkgraph_lock` FOR (n:`FolkGraphLock`) REQUIRE (n.`name`) IS UNIQUE;
CREATE CONSTRAINT `folkgraph_post_key` FOR (n:`Post`) REQUIRE (n.`key`) IS UNIQUE;
CREATE CONSTRAINT `folkgraph_resource_name` FOR (n:`Resource`) REQUIRE (n.`name`) IS UNIQUE;
CREATE CONSTRAINT `folkgraph_state` FOR (n:`FolkGraph`) REQUIRE (n.`id`) IS UNIQUE;
CREATE CONSTRAINT `folkgraph_tag_name` FOR (n:`Tag`) REQUIRE (n.`name`) IS UNIQUE;
CREATE CONSTRAINT `folkgraph_user_name` FOR (n:`User`) REQUIRE (n.`name`) IS UNIQUE;
CREATE RANGE INDEX `folkgraph_Resource_folkrank_cool` FOR (n:`Resource`) ON (n.`folkrank_cool`);
CREATE RANGE INDEX `folkgraph_Tag_folkrank_cool` FOR (n:`Tag`) ON (n.`folkrank_cool`);
CREATE RANGE INDEX `folkgraph_User_folkrank_cool` FOR (n:`User`) ON (n.`folkrank_cool`);
CREATE RANGE INDEX `folkgraph_resource_rank` FOR (n:`Resource`) ON (n.`rank`);
CREATE RANGE INDEX `folkgraph_tag_rank` FOR (n:`Tag`) ON (n.`rank`);
CREATE RANGE INDEX `folkgraph_user_rank` FOR (n:`User`) ON (n.`rank`);
CREATE (n0:FolkGraph {damping: 0.7, errorBound: 2.353969036624246e-13, fingerprint: "95296298be14ab0fcabcf4bbdda7e19ed1194c319befcc8856442eb6c479151c", formatVersion: 1, id: "state", keepCase: false, precomputed: "{\"fingerprint\": \"95296298be14ab0fcabcf4bbdda7e19ed1194c319befcc8856442eb6c479151c\", \"damping\": 0.7, \"tolerance\": 1e-06, \"k\": 3, \"method\": \"exact\", \"nodes\": 4, \"done\": 4}", rankedAt: datetime('2027-01-04T12:50:34.679000000+00:00'), run: "5e68032340404c9ee0eab839bd2b6d72", tolerance: 1e-06, topics: ["{\"name\": \"cool\", \"seeds\": [[\"tag\", \"modal\", 1.0]], \"variant\": \"paper\", \"damping\": 0.7, \"tolerance\": 1e-06, \"keep\": 1000}"]})
CREATE (n1:User {folkrank_cool: 0.01915397727947976, name: "ann", rank: 0.1158612645049999, suggestedScores: [0.0018936814162917592, -0.003011814488975695, -0.00737390530523907], suggestedTags: ["modal", "jazz", "trumpet"]})
CREATE (n2:Tag {folkrank_cool: -0.018981481481482376, name: "jazz", rank: 0.14768518518519613})
CREATE (n3:Tag {folkrank_cool: 0.09173292574473635, name: "modal", rank: 0.0751841569404803})
CREATE (n4:Resource {folkrank_cool: 0.010068339666624126, name: "https://example.org/blue", rank: 0.19895355030982387, suggestedScores: [-0.002984589029749962, -0.0030099112329802225, -0.003573913702298981], suggestedTags: ["modal", "jazz", "trumpet"], title: "Kind of Blue"})
CREATE (n5:Post {key: "3:ann:https://example.org/blue"})
CREATE (n6:User {folkrank_cool: -0.037672495797998806, name: "bob", rank: 0.19895355030982387, suggestedScores: [-0.002982419102176781, -0.0030092592592594336, -0.003576816621828627], suggestedTags: ["pop", "jazz", "trumpet"]})
CREATE (n7:Tag {folkrank_cool: -0.014915363661495817, name: "trumpet", rank: 0.07231687130422415})
CREATE (n8:Post {key: "3:bob:https://example.org/blue"})
CREATE (n9:Tag {folkrank_cool: -0.020799043564725395, name: "pop", rank: 0.0751841569404803})
CREATE (n10:Resource {folkrank_cool: -0.02858685818514317, name: "début", rank: 0.1158612645049999, suggestedScores: [0.0019160656306855817, -0.003014712468604408, -0.007405940016949941], suggestedTags: ["pop", "jazz", "trumpet"]})
CREATE (n11:Post {key: "3:bob:début"})
CREATE (n12:FolkGraphAlias {name: "jaz", tag: "jazz"})
CREATE (n11)-[:TAGGED {at: datetime('1969-01-02T00:00:00.000000000+00:00')}]->(n2)
CREATE (n11)-[:TAGGED {at: datetime('1969-01-02T00:00:00.000000000+00:00')}]->(n9)
CREATE (n8)-[:TAGGED {at: datetime('2021-03-04T05:06:07.890123000+00:00')}]->(n2)
CREATE (n1)-[:POSTED]->(n5)
CREATE (n5)-[:ON]->(n4)
CREATE (n5)-[:TAGGED {at: datetime('2020-01-02T00:00:00.000000000+00:00')}]->(n2)
CREATE (n5)-[:TAGGED {at: datetime('2020-01-02T00:00:00.000000000+00:00')}]->(n3)
CREATE (n6)-[:POSTED]->(n8)
CREATE (n8)-[:ON]->(n4)
CREATE (n8)-[:TAGGED {at: datetime('2021-03-04T05:06:07.890123000+00:00')}]->(n7)
CREATE (n6)-[:POSTED]->(n11)
CREATE (n11)-[:ON]->(n10)
