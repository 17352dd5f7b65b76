SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.earlier_versions (
    record bigint NOT NULL,
    sequence bigint NOT NULL,
    body text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.erased_records (
    id text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL COLLATE pg_catalog."C",
    sequence bigint NOT NULL
);
CREATE TABLE public.held_turns (
    owner text NOT NULL COLLATE pg_catalog."C",
    turn_key text NOT NULL COLLATE pg_catalog."C",
    receipt text NOT NULL COLLATE pg_catalog."C",
    turn bigint NOT NULL,
    turn_digest text NOT NULL COLLATE pg_catalog."C"
);
CREATE UNLOGGED TABLE public.key_use (
    key text NOT NULL COLLATE pg_catalog."C",
    minute bigint NOT NULL,
    requests bigint NOT NULL
);
CREATE TABLE public.keys (
    id text NOT NULL COLLATE pg_catalog."C",
    hash text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL COLLATE pg_catalog."C",
    harness text COLLATE pg_catalog."C",
    is_read_only bigint NOT NULL,
    created_at text NOT NULL COLLATE pg_catalog."C",
    revoked_at text COLLATE pg_catalog."C"
);
CREATE TABLE public.members (
    team text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.observations (
    owner text NOT NULL COLLATE pg_catalog."C",
    session_ref text NOT NULL COLLATE pg_catalog."C",
    at bigint NOT NULL,
    body text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.owners (
    owner text NOT NULL COLLATE pg_catalog."C",
    sequence bigint NOT NULL,
    generation text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.project_aliases (
    owner text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    alias text NOT NULL COLLATE pg_catalog."C",
    project text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.projects (
    owner text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    label text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.published (
    owner text NOT NULL COLLATE pg_catalog."C",
    project text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    sequence bigint NOT NULL
);
CREATE TABLE public.purged_turns (
    owner text NOT NULL COLLATE pg_catalog."C",
    turn_key text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.receipts (
    owner text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    sequence bigint NOT NULL,
    digest text NOT NULL COLLATE pg_catalog."C",
    accepted_at text NOT NULL COLLATE pg_catalog."C",
    harness text COLLATE pg_catalog."C",
    session_ref text COLLATE pg_catalog."C",
    project text COLLATE pg_catalog."C",
    turn_keys text COLLATE pg_catalog."C",
    delivery text COLLATE pg_catalog."C"
);
CREATE TABLE public.record_counts (
    owner text NOT NULL COLLATE pg_catalog."C",
    project text NOT NULL COLLATE pg_catalog."C",
    records bigint NOT NULL
);
CREATE TABLE public.record_terms (
    rowid bigint NOT NULL,
    terms tsvector NOT NULL
);
CREATE TABLE public.records (
    number bigint NOT NULL,
    owner text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    sequence bigint NOT NULL,
    project text COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    is_approved bigint NOT NULL,
    is_pinned bigint NOT NULL,
    supersedes text COLLATE pg_catalog."C",
    receipt text COLLATE pg_catalog."C",
    item_ref text COLLATE pg_catalog."C",
    is_users bigint NOT NULL,
    wording text NOT NULL COLLATE pg_catalog."C",
    body text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE public.records ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.records_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.requests (
    owner text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    record text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.shares (
    owner text NOT NULL COLLATE pg_catalog."C",
    project text NOT NULL COLLATE pg_catalog."C",
    team text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.teams (
    name text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.terret_format (
    version bigint NOT NULL
);
CREATE TABLE public.users (
    owner text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    secret text NOT NULL COLLATE pg_catalog."C"
);
COPY public.earlier_versions (record, sequence, body) FROM stdin;
5	6	{"id":"c1b55102483846dcb35df0834391eabe","versionId":"f3a6da0829b74c5cbc3ddc59a0924d37","kind":"decision","title":null,"statement":"The walrus is small.","workContext":null,"status":"approved","origin":"user","attribution":"user","confidence":"stated","area":"other","project":"3d7980efb0dc46258c6c808ad2d6b3d3","projectLabel":"shop","harness":null,"occurredAt":"2026-12-26T09:53:22.159018916Z","storedAt":"2026-12-26T09:53:22.192170349Z","sources":[],"entities":[],"episode":null,"pinned":false}
\.
COPY public.erased_records (id, owner, sequence) FROM stdin;
86f31fc6333146f387a15aeb82b1a2c8	20fae4b09ba317af	5
\.
COPY public.held_turns (owner, turn_key, receipt, turn, turn_digest) FROM stdin;
7c828b247d8dfea6	58710371e46e3a2756aacefa0fc6e543	a5d89685b8f045dc90cc9c0f84cb1482	1	4470f12215e8a017b3bf5467026d8c02
20fae4b09ba317af	58710371e46e3a2756aacefa0fc6e543	8d0d77bfba6c4753a16096422687de2e	1	4470f12215e8a017b3bf5467026d8c02
20fae4b09ba317af	a2489b16fc196357dc4fd17ac2c3de44	87c85743ca0e46b68942ffba5aa823d7	1	f0c8ceed4f01aa433aa7f4fc508108ff
\.
COPY public.key_use (key, minute, requests) FROM stdin;
290ea9866168	29971313	9
ff2984ce1008	29971313	7
b783e937494a	29971313	22
\.
COPY public.keys (id, hash, owner, harness, is_read_only, created_at, revoked_at) FROM stdin;
290ea9866168	8c6191d063c2b534b6d31ab266eddad5	7c828b247d8dfea6	\N	0	2026-12-26T09:53:19.089999759Z	\N
ff2984ce1008	5c730fe910f3a3df897327abb1593555	0894c560df5ee296	\N	0	2026-12-26T09:53:19.443763433Z	\N
b783e937494a	0868d7d81210888a39eea07208e3b498	20fae4b09ba317af	\N	0	2026-12-26T09:53:20.457758347Z	\N
\.
COPY public.members (team, owner) FROM stdin;
core	20fae4b09ba317af
core	0894c560df5ee296
\.
COPY public.observations (owner, session_ref, at, body) FROM stdin;
7c828b247d8dfea6	ede173e9eb70c64b	1798278800	{"sessionRef":"ede173e9eb70c64b","turns":[{"turn":1,"model":"claude-test","thinking":null,"shows":[]}]}
20fae4b09ba317af	f96a8a896bc56123	1798278801	{"sessionRef":"f96a8a896bc56123","turns":[{"turn":1,"model":"claude-test","thinking":null,"shows":[]}]}
20fae4b09ba317af	ede173e9eb70c64b	1798278801	{"sessionRef":"ede173e9eb70c64b","turns":[{"turn":1,"model":"claude-test","thinking":null,"shows":[]}]}
\.
COPY public.owners (owner, sequence, generation) FROM stdin;
7c828b247d8dfea6	2	ef8bb59a2fcb4bbe95eaa23b022e017e
0894c560df5ee296	1	c1995950a25f46bb84d69ad125747da3
20fae4b09ba317af	8	47d00025fff94be380b6befa00afbfe6
\.
COPY public.project_aliases (owner, kind, alias, project) FROM stdin;
7c828b247d8dfea6	id	3d7980efb0dc46258c6c808ad2d6b3d3	3d7980efb0dc46258c6c808ad2d6b3d3
7c828b247d8dfea6	origin	481c2bae45261ac80da20befba37b00a	3d7980efb0dc46258c6c808ad2d6b3d3
0894c560df5ee296	id	8e3d49b5cded42379e3b3bded59814b0	8e3d49b5cded42379e3b3bded59814b0
0894c560df5ee296	origin	481c2bae45261ac80da20befba37b00a	8e3d49b5cded42379e3b3bded59814b0
20fae4b09ba317af	id	3d7980efb0dc46258c6c808ad2d6b3d3	3d7980efb0dc46258c6c808ad2d6b3d3
20fae4b09ba317af	origin	481c2bae45261ac80da20befba37b00a	3d7980efb0dc46258c6c808ad2d6b3d3
\.
COPY public.projects (owner, id, label) FROM stdin;
7c828b247d8dfea6	3d7980efb0dc46258c6c808ad2d6b3d3	shop
0894c560df5ee296	8e3d49b5cded42379e3b3bded59814b0	shop
20fae4b09ba317af	3d7980efb0dc46258c6c808ad2d6b3d3	shop
\.
COPY public.published (owner, project, id, sequence) FROM stdin;
0894c560df5ee296	8e3d49b5cded42379e3b3bded59814b0	602596c718964f109169341f2f779119	1
20fae4b09ba317af	3d7980efb0dc46258c6c808ad2d6b3d3	c1b55102483846dcb35df0834391eabe	7
\.
COPY public.purged_turns (owner, turn_key) FROM stdin;
20fae4b09ba317af	a2489b16fc196357dc4fd17ac2c3de44
\.
COPY public.receipts (owner, id, sequence, digest, accepted_at, harness, session_ref, project, turn_keys, delivery) FROM stdin;
7c828b247d8dfea6	a5d89685b8f045dc90cc9c0f84cb1482	1	d40b49e44a21eff7d0009a39dbe09042de40d0c9ae80ae76a565aabb71b334bb	2026-12-26T09:53:20.158432752Z	claude-code	ede173e9eb70c64b	3d7980efb0dc46258c6c808ad2d6b3d3	["58710371e46e3a2756aacefa0fc6e543"]	{"payload":{"harness":"claude-code","sessionRef":"ede173e9eb70c64b","fromTurn":1,"toTurn":1,"title":"Order storage","summary":"The user settled a design question.","decisions":["This went to an earlier account."],"verification":[],"evidence":[{"kind":"decision","title":"A design choice","statement":"This went to an earlier account.","itemRef":"t1_choice","workContext":"Designing the shop.","decisionRefs":[0],"sources":[{"role":"user","turn":1,"locator":"m63cb718f2","excerptMode":"synthesized"}],"attribution":"user","area":"system_design","confidence":"stated"}],"redactionVersion":5},"project":{"id":"3d7980efb0dc46258c6c808ad2d6b3d3","label":"shop","originHash":"481c2bae45261ac80da20befba37b00a"},"turns":[{"turn":1,"key":"58710371e46e3a2756aacefa0fc6e543","digest":"4470f12215e8a017b3bf5467026d8c02"}],"messages":[{"turn":1,"role":"user","at":"2026-12-26T07:53:20.706051Z","locator":"m63cb718f2"},{"turn":1,"role":"assistant","at":"2026-12-26T07:53:21.706051Z","locator":"me2b95a5f0"}]}
20fae4b09ba317af	8d0d77bfba6c4753a16096422687de2e	1	d40b49e44a21eff7d0009a39dbe09042de40d0c9ae80ae76a565aabb71b334bb	2026-12-26T09:53:21.645397698Z	claude-code	ede173e9eb70c64b	3d7980efb0dc46258c6c808ad2d6b3d3	["58710371e46e3a2756aacefa0fc6e543"]	{"payload":{"harness":"claude-code","sessionRef":"ede173e9eb70c64b","fromTurn":1,"toTurn":1,"title":"Order storage","summary":"The user settled a design question.","decisions":["This went to an earlier account."],"verification":[],"evidence":[{"kind":"decision","title":"A design choice","statement":"This went to an earlier account.","itemRef":"t1_choice","workContext":"Designing the shop.","decisionRefs":[0],"sources":[{"role":"user","turn":1,"locator":"m63cb718f2","excerptMode":"synthesized"}],"attribution":"user","area":"system_design","confidence":"stated"}],"redactionVersion":5},"project":{"id":"3d7980efb0dc46258c6c808ad2d6b3d3","label":"shop","originHash":"481c2bae45261ac80da20befba37b00a"},"turns":[{"turn":1,"key":"58710371e46e3a2756aacefa0fc6e543","digest":"4470f12215e8a017b3bf5467026d8c02"}],"messages":[{"turn":1,"role":"user","at":"2026-12-26T07:53:20.706051Z","locator":"m63cb718f2"},{"turn":1,"role":"assistant","at":"2026-12-26T07:53:21.706051Z","locator":"me2b95a5f0"}]}
20fae4b09ba317af	87c85743ca0e46b68942ffba5aa823d7	3	379a869f8feaed526bbd923dd05d5943adf77f2a06708fddfc31e993d53e2108	2026-12-26T09:53:21.7470611Z	claude-code	f96a8a896bc56123	3d7980efb0dc46258c6c808ad2d6b3d3	["a2489b16fc196357dc4fd17ac2c3de44"]	\N
\.
COPY public.record_counts (owner, project, records) FROM stdin;
7c828b247d8dfea6	3d7980efb0dc46258c6c808ad2d6b3d3	1
0894c560df5ee296	8e3d49b5cded42379e3b3bded59814b0	1
20fae4b09ba317af	3d7980efb0dc46258c6c808ad2d6b3d3	3
\.
COPY public.record_terms (rowid, terms) FROM stdin;
1	'7c828b247d8dfea6a' '7c828b247d8dfea6account' '7c828b247d8dfea6an' '7c828b247d8dfea6choic' '7c828b247d8dfea6design' '7c828b247d8dfea6earlier' '7c828b247d8dfea6shop' '7c828b247d8dfea6the' '7c828b247d8dfea6this' '7c828b247d8dfea6to' '7c828b247d8dfea6went' '7c828b247d8dfea6§09c852738fbf5acdfe427b625'
2	'0894c560df5ee296a' '0894c560df5ee296heron' '0894c560df5ee296is' '0894c560df5ee296s' '0894c560df5ee296teammat' '0894c560df5ee296the' '0894c560df5ee296§0613fa0d73f0d3077b04574d1' '0894c560df5ee296§1613fa0d73f0d3077b04574d1'
3	'20fae4b09ba317afa' '20fae4b09ba317afaccount' '20fae4b09ba317afan' '20fae4b09ba317afchoic' '20fae4b09ba317afdesign' '20fae4b09ba317afearlier' '20fae4b09ba317afshop' '20fae4b09ba317afthe' '20fae4b09ba317afthis' '20fae4b09ba317afto' '20fae4b09ba317afwent' '20fae4b09ba317af§09c852738fbf5acdfe427b625'
5	'20fae4b09ba317affed' '20fae4b09ba317afis' '20fae4b09ba317afthe' '20fae4b09ba317afwalrus' '20fae4b09ba317af§09c852738fbf5acdfe427b625' '20fae4b09ba317af§19c852738fbf5acdfe427b625'
6	'20fae4b09ba317afbegun' '20fae4b09ba317afrefund' '20fae4b09ba317afwere' '20fae4b09ba317af§09c852738fbf5acdfe427b625'
\.
COPY public.records (number, owner, id, sequence, project, kind, is_approved, is_pinned, supersedes, receipt, item_ref, is_users, wording, body) FROM stdin;
1	7c828b247d8dfea6	44a65e07905b4ea3918ad23c9f831ffc	2	3d7980efb0dc46258c6c808ad2d6b3d3	decision	0	0	\N	a5d89685b8f045dc90cc9c0f84cb1482	t1_choice	0	ab91f29754c1853afb0ab179cb9650af	{"id":"44a65e07905b4ea3918ad23c9f831ffc","versionId":"52acc6b194224214acf3c3fbecd01a15","kind":"decision","title":"A design choice","statement":"This went to an earlier account.","workContext":"Designing the shop.","status":"contextual","origin":"session","attribution":"user","confidence":"stated","area":"system_design","project":"3d7980efb0dc46258c6c808ad2d6b3d3","projectLabel":"shop","harness":"claude-code","occurredAt":"2026-12-26T07:53:20.706051Z","storedAt":"2026-12-26T09:53:20.158432752Z","sources":[{"type":"turn","harness":"claude-code","sessionRef":"ede173e9eb70c64b","turn":1,"role":"user","at":"2026-12-26T07:53:20.706051Z","locator":"m63cb718f2","turnKey":"58710371e46e3a2756aacefa0fc6e543","turnDigest":"4470f12215e8a017b3bf5467026d8c02"}],"entities":[],"episode":null,"pinned":false}
2	0894c560df5ee296	602596c718964f109169341f2f779119	1	8e3d49b5cded42379e3b3bded59814b0	decision	1	0	\N	\N	\N	1	10d17505f52ae61c99c560b2a4b707b6	{"id":"602596c718964f109169341f2f779119","versionId":"2aaf0f9e5f034e70be686cebe0f8dc9b","kind":"decision","title":null,"statement":"The heron is a teammate's.","workContext":null,"status":"approved","origin":"user","attribution":"user","confidence":"stated","area":"other","project":"8e3d49b5cded42379e3b3bded59814b0","projectLabel":"shop","harness":null,"occurredAt":"2026-12-26T09:53:20.876153343Z","storedAt":"2026-12-26T09:53:20.913043196Z","sources":[],"entities":[],"episode":null,"pinned":false}
3	20fae4b09ba317af	1ced05377ae14b8089aee7495b4767a1	2	3d7980efb0dc46258c6c808ad2d6b3d3	decision	0	0	\N	8d0d77bfba6c4753a16096422687de2e	t1_choice	0	ab91f29754c1853afb0ab179cb9650af	{"id":"1ced05377ae14b8089aee7495b4767a1","versionId":"b43518966fb44b018312d5b592f760a5","kind":"decision","title":"A design choice","statement":"This went to an earlier account.","workContext":"Designing the shop.","status":"contextual","origin":"session","attribution":"user","confidence":"stated","area":"system_design","project":"3d7980efb0dc46258c6c808ad2d6b3d3","projectLabel":"shop","harness":"claude-code","occurredAt":"2026-12-26T07:53:20.706051Z","storedAt":"2026-12-26T09:53:21.645397698Z","sources":[{"type":"turn","harness":"claude-code","sessionRef":"ede173e9eb70c64b","turn":1,"role":"user","at":"2026-12-26T07:53:20.706051Z","locator":"m63cb718f2","turnKey":"58710371e46e3a2756aacefa0fc6e543","turnDigest":"4470f12215e8a017b3bf5467026d8c02"}],"entities":[],"episode":null,"pinned":false}
5	20fae4b09ba317af	c1b55102483846dcb35df0834391eabe	7	3d7980efb0dc46258c6c808ad2d6b3d3	decision	1	0	\N	\N	\N	1	3b320ab9af190f01657fd20bbb94db01	{"id":"c1b55102483846dcb35df0834391eabe","versionId":"721c3048d1df4db79e1cca9584d206b1","kind":"decision","title":null,"statement":"The walrus is fed.","workContext":null,"status":"approved","origin":"user","attribution":"user","confidence":"stated","area":"other","project":"3d7980efb0dc46258c6c808ad2d6b3d3","projectLabel":"shop","harness":null,"occurredAt":"2026-12-26T09:53:22.159018916Z","storedAt":"2026-12-26T09:53:22.312010996Z","sources":[],"entities":[],"episode":null,"pinned":false,"revision":{"action":"edit","by":"user"}}
6	20fae4b09ba317af	bbac34c9cf43477e819e03f7017e5433	8	3d7980efb0dc46258c6c808ad2d6b3d3	activity	0	0	\N	\N	\N	0	8eddd40ace095ee1026c13a6be72243e	{"id":"bbac34c9cf43477e819e03f7017e5433","versionId":"98eb94cac74145b49e2b8b20600ffdc6","kind":"activity","title":null,"statement":"Refunds were begun.","workContext":null,"status":"contextual","origin":"agent","attribution":"assistant","confidence":"reported","area":"other","project":"3d7980efb0dc46258c6c808ad2d6b3d3","projectLabel":"shop","harness":null,"occurredAt":"2026-12-26T09:53:22.435302013Z","storedAt":"2026-12-26T09:53:22.471927941Z","sources":[],"entities":[],"episode":null,"pinned":false}
\.
COPY public.requests (owner, key, record) FROM stdin;
0894c560df5ee296	51f0bc1ccabc3fabf21ae9fbc2ade892	602596c718964f109169341f2f779119
20fae4b09ba317af	4291288798c5954203fe1232e24ad834	c1b55102483846dcb35df0834391eabe
20fae4b09ba317af	b0422cf7631cdf779092d529732a2a8d	c1b55102483846dcb35df0834391eabe
20fae4b09ba317af	21ba78bf6e9075d993e85c2b00e3c54e	bbac34c9cf43477e819e03f7017e5433
\.
COPY public.shares (owner, project, team) FROM stdin;
20fae4b09ba317af	3d7980efb0dc46258c6c808ad2d6b3d3	core
0894c560df5ee296	8e3d49b5cded42379e3b3bded59814b0	core
\.
COPY public.teams (name) FROM stdin;
core
\.
COPY public.terret_format (version) FROM stdin;
1
\.
COPY public.users (owner, name, secret) FROM stdin;
7c828b247d8dfea6	earlier	8c3c0961acff7445302cf35d8a59c76b8ee19597422f71809c893c042689a8aa
0894c560df5ee296	two	aa44681cd0270fa7e7d62093193c62f33b7c297a23d71445abf21c3b2836bb05
20fae4b09ba317af	one	bfe4a6ffd080c1f46f39817c7069c09cfd8244806e841728ba9b40208f418116
\.
SELECT pg_catalog.setval('public.records_number_seq', 6, true);
ALTER TABLE ONLY public.earlier_versions
    ADD CONSTRAINT earlier_versions_pkey PRIMARY KEY (record, sequence);
ALTER TABLE ONLY public.erased_records
    ADD CONSTRAINT erased_records_owner_sequence_key UNIQUE (owner, sequence);
ALTER TABLE ONLY public.erased_records
    ADD CONSTRAINT erased_records_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.held_turns
    ADD CONSTRAINT held_turns_pkey PRIMARY KEY (owner, turn_key);
ALTER TABLE ONLY public.key_use
    ADD CONSTRAINT key_use_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.keys
    ADD CONSTRAINT keys_hash_key UNIQUE (hash);
ALTER TABLE ONLY public.keys
    ADD CONSTRAINT keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.members
    ADD CONSTRAINT members_pkey PRIMARY KEY (owner, team);
ALTER TABLE ONLY public.observations
    ADD CONSTRAINT observations_pkey PRIMARY KEY (owner, session_ref);
ALTER TABLE ONLY public.owners
    ADD CONSTRAINT owners_pkey PRIMARY KEY (owner);
ALTER TABLE ONLY public.project_aliases
    ADD CONSTRAINT project_aliases_pkey PRIMARY KEY (owner, kind, alias);
ALTER TABLE ONLY public.projects
    ADD CONSTRAINT projects_pkey PRIMARY KEY (owner, id);
ALTER TABLE ONLY public.published
    ADD CONSTRAINT published_owner_project_sequence_key UNIQUE (owner, project, sequence);
ALTER TABLE ONLY public.published
    ADD CONSTRAINT published_pkey PRIMARY KEY (owner, project, id);
ALTER TABLE ONLY public.purged_turns
    ADD CONSTRAINT purged_turns_pkey PRIMARY KEY (owner, turn_key);
ALTER TABLE ONLY public.receipts
    ADD CONSTRAINT receipts_owner_digest_key UNIQUE (owner, digest);
ALTER TABLE ONLY public.receipts
    ADD CONSTRAINT receipts_owner_sequence_key UNIQUE (owner, sequence);
ALTER TABLE ONLY public.receipts
    ADD CONSTRAINT receipts_pkey PRIMARY KEY (owner, id);
ALTER TABLE ONLY public.record_counts
    ADD CONSTRAINT record_counts_pkey PRIMARY KEY (owner, project);
ALTER TABLE ONLY public.record_terms
    ADD CONSTRAINT record_terms_pkey PRIMARY KEY (rowid);
ALTER TABLE ONLY public.records
    ADD CONSTRAINT records_id_key UNIQUE (id);
ALTER TABLE ONLY public.records
    ADD CONSTRAINT records_owner_sequence_key UNIQUE (owner, sequence);
ALTER TABLE ONLY public.records
    ADD CONSTRAINT records_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_pkey PRIMARY KEY (owner, key);
ALTER TABLE ONLY public.shares
    ADD CONSTRAINT shares_pkey PRIMARY KEY (owner, project, team);
ALTER TABLE ONLY public.teams
    ADD CONSTRAINT teams_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.terret_format
    ADD CONSTRAINT terret_format_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_name_key UNIQUE (name);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (owner);
CREATE INDEX aliases_by_project ON public.project_aliases USING btree (owner, project);
CREATE INDEX held_turns_by_receipt ON public.held_turns USING btree (owner, receipt);
CREATE INDEX pinned_records ON public.records USING btree (owner, project) WHERE (is_pinned = 1);
CREATE INDEX record_terms_index ON public.record_terms USING gin (terms) WITH (gin_pending_list_limit='128');
CREATE INDEX records_by_kind ON public.records USING btree (owner, project, kind, is_approved, number);
CREATE INDEX records_by_predecessor ON public.records USING btree (owner, supersedes) WHERE (supersedes IS NOT NULL);
CREATE INDEX records_by_receipt ON public.records USING btree (owner, receipt);
CREATE INDEX records_by_wording ON public.records USING btree (owner, wording);
CREATE INDEX shares_by_team ON public.shares USING btree (team);
ALTER TABLE ONLY public.earlier_versions
    ADD CONSTRAINT earlier_versions_record_fkey FOREIGN KEY (record) REFERENCES public.records(number) ON DELETE CASCADE;
ALTER TABLE ONLY public.keys
    ADD CONSTRAINT keys_owner_fkey FOREIGN KEY (owner) REFERENCES public.users(owner);
ALTER TABLE ONLY public.members
    ADD CONSTRAINT members_owner_fkey FOREIGN KEY (owner) REFERENCES public.users(owner);
ALTER TABLE ONLY public.members
    ADD CONSTRAINT members_team_fkey FOREIGN KEY (team) REFERENCES public.teams(name) ON DELETE CASCADE;
ALTER TABLE ONLY public.project_aliases
    ADD CONSTRAINT project_aliases_owner_project_fkey FOREIGN KEY (owner, project) REFERENCES public.projects(owner, id) ON DELETE CASCADE;
ALTER TABLE ONLY public.shares
    ADD CONSTRAINT shares_owner_project_fkey FOREIGN KEY (owner, project) REFERENCES public.projects(owner, id) ON DELETE CASCADE;
ALTER TABLE ONLY public.shares
    ADD CONSTRAINT shares_owner_team_fkey FOREIGN KEY (owner, team) REFERENCES public.members(owner, team) ON DELETE CASCADE;
