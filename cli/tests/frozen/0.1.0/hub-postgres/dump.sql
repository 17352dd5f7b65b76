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
5	6	{"id":"92cfe2a24af14c7b8c6535b665a57097","versionId":"f0c09716b3ac4a5091520177057f2389","kind":"decision","title":null,"statement":"The walrus is small.","workContext":null,"status":"approved","origin":"user","attribution":"user","confidence":"stated","area":"other","project":"69f2ce72b85d45e8bcca8f8a0cadb12b","projectLabel":"shop","harness":null,"occurredAt":"2026-12-29T14:31:55.517311256Z","storedAt":"2026-12-29T14:31:55.55483876Z","sources":[],"entities":[],"episode":null,"pinned":false}
\.
COPY public.erased_records (id, owner, sequence) FROM stdin;
fd6cb80409e84f60b1fdf73ed2a895b7	f63098a0c0facbbb	5
\.
COPY public.held_turns (owner, turn_key, receipt, turn, turn_digest) FROM stdin;
33140b800b72a658	58710371e46e3a2756aacefa0fc6e543	69e41fb1f80e47d9a683025250134946	1	4470f12215e8a017b3bf5467026d8c02
f63098a0c0facbbb	58710371e46e3a2756aacefa0fc6e543	270baf59f18c4389b7bc481adfc1a6e9	1	4470f12215e8a017b3bf5467026d8c02
f63098a0c0facbbb	a2489b16fc196357dc4fd17ac2c3de44	6adbed44bbcc4f58ba4faa2e6e0e135b	1	f0c8ceed4f01aa433aa7f4fc508108ff
\.
COPY public.key_use (key, minute, requests) FROM stdin;
443574658442	29975911	9
1031b8d58f98	29975911	7
330636bc284f	29975911	22
\.
COPY public.keys (id, hash, owner, harness, is_read_only, created_at, revoked_at) FROM stdin;
443574658442	3edda7698080be6ef21a3b33511a9d41	33140b800b72a658	\N	0	2026-12-29T14:31:52.398874595Z	\N
1031b8d58f98	1739ee56a6dbc8c23e3076b451630e7b	0883a1ede58b490d	\N	0	2026-12-29T14:31:52.750325237Z	\N
330636bc284f	0868d7d81210888a39eea07208e3b498	f63098a0c0facbbb	\N	0	2026-12-29T14:31:53.763578056Z	\N
\.
COPY public.members (team, owner) FROM stdin;
core	f63098a0c0facbbb
core	0883a1ede58b490d
\.
COPY public.observations (owner, session_ref, at, body) FROM stdin;
33140b800b72a658	ede173e9eb70c64b	1798547513	{"sessionRef":"ede173e9eb70c64b","at":"2026-12-29T12:31:53.948305Z","turns":[{"turn":1,"model":"claude-test","thinking":null,"shows":[]}]}
f63098a0c0facbbb	f96a8a896bc56123	1798547515	{"sessionRef":"f96a8a896bc56123","at":"2026-12-29T12:31:55.532057Z","turns":[{"turn":1,"model":"claude-test","thinking":null,"shows":[]}]}
f63098a0c0facbbb	ede173e9eb70c64b	1798547513	{"sessionRef":"ede173e9eb70c64b","at":"2026-12-29T12:31:53.948305Z","turns":[{"turn":1,"model":"claude-test","thinking":null,"shows":[]}]}
\.
COPY public.owners (owner, sequence, generation) FROM stdin;
33140b800b72a658	2	6eff669134c34b1c937fc49ff0878395
0883a1ede58b490d	1	928010cc9db143a287f278f0ac884bc5
f63098a0c0facbbb	8	5515d5995ced4e12bf9ca237269e0cd5
\.
COPY public.project_aliases (owner, kind, alias, project) FROM stdin;
33140b800b72a658	id	69f2ce72b85d45e8bcca8f8a0cadb12b	69f2ce72b85d45e8bcca8f8a0cadb12b
33140b800b72a658	origin	481c2bae45261ac80da20befba37b00a	69f2ce72b85d45e8bcca8f8a0cadb12b
0883a1ede58b490d	id	79fb3521b0ca4e6481f1b35c635daa4a	79fb3521b0ca4e6481f1b35c635daa4a
0883a1ede58b490d	origin	481c2bae45261ac80da20befba37b00a	79fb3521b0ca4e6481f1b35c635daa4a
f63098a0c0facbbb	id	69f2ce72b85d45e8bcca8f8a0cadb12b	69f2ce72b85d45e8bcca8f8a0cadb12b
f63098a0c0facbbb	origin	481c2bae45261ac80da20befba37b00a	69f2ce72b85d45e8bcca8f8a0cadb12b
\.
COPY public.projects (owner, id, label) FROM stdin;
33140b800b72a658	69f2ce72b85d45e8bcca8f8a0cadb12b	shop
0883a1ede58b490d	79fb3521b0ca4e6481f1b35c635daa4a	shop
f63098a0c0facbbb	69f2ce72b85d45e8bcca8f8a0cadb12b	shop
\.
COPY public.published (owner, project, id, sequence) FROM stdin;
0883a1ede58b490d	79fb3521b0ca4e6481f1b35c635daa4a	7e7cccc5d2ba450e800db78746351252	1
f63098a0c0facbbb	69f2ce72b85d45e8bcca8f8a0cadb12b	92cfe2a24af14c7b8c6535b665a57097	7
\.
COPY public.purged_turns (owner, turn_key) FROM stdin;
f63098a0c0facbbb	a2489b16fc196357dc4fd17ac2c3de44
\.
COPY public.receipts (owner, id, sequence, digest, accepted_at, harness, session_ref, project, turn_keys, delivery) FROM stdin;
33140b800b72a658	69e41fb1f80e47d9a683025250134946	1	d40b49e44a21eff7d0009a39dbe09042de40d0c9ae80ae76a565aabb71b334bb	2026-12-29T14:31:53.378684834Z	claude-code	ede173e9eb70c64b	69f2ce72b85d45e8bcca8f8a0cadb12b	["58710371e46e3a2756aacefa0fc6e543"]	{"payload":{"harness":"claude-code","sessionRef":"ede173e9eb70c64b","fromTurn":1,"toTurn":1,"title":"Order storage","summary":"The user settled a design question.","decisions":["This went to an earlier account."],"verification":[],"evidence":[{"kind":"decision","title":"A design choice","statement":"This went to an earlier account.","itemRef":"t1_choice","workContext":"Designing the shop.","decisionRefs":[0],"sources":[{"role":"user","turn":1,"locator":"m63cb718f2","excerptMode":"synthesized"}],"attribution":"user","area":"system_design","confidence":"stated"}],"redactionVersion":5},"project":{"id":"69f2ce72b85d45e8bcca8f8a0cadb12b","label":"shop","originHash":"481c2bae45261ac80da20befba37b00a"},"turns":[{"turn":1,"key":"58710371e46e3a2756aacefa0fc6e543","digest":"4470f12215e8a017b3bf5467026d8c02"}],"messages":[{"turn":1,"role":"user","at":"2026-12-29T12:31:53.948305Z","locator":"m63cb718f2"},{"turn":1,"role":"assistant","at":"2026-12-29T12:31:54.948305Z","locator":"me2b95a5f0"}]}
f63098a0c0facbbb	270baf59f18c4389b7bc481adfc1a6e9	1	d40b49e44a21eff7d0009a39dbe09042de40d0c9ae80ae76a565aabb71b334bb	2026-12-29T14:31:55.014632817Z	claude-code	ede173e9eb70c64b	69f2ce72b85d45e8bcca8f8a0cadb12b	["58710371e46e3a2756aacefa0fc6e543"]	{"payload":{"harness":"claude-code","sessionRef":"ede173e9eb70c64b","fromTurn":1,"toTurn":1,"title":"Order storage","summary":"The user settled a design question.","decisions":["This went to an earlier account."],"verification":[],"evidence":[{"kind":"decision","title":"A design choice","statement":"This went to an earlier account.","itemRef":"t1_choice","workContext":"Designing the shop.","decisionRefs":[0],"sources":[{"role":"user","turn":1,"locator":"m63cb718f2","excerptMode":"synthesized"}],"attribution":"user","area":"system_design","confidence":"stated"}],"redactionVersion":5},"project":{"id":"69f2ce72b85d45e8bcca8f8a0cadb12b","label":"shop","originHash":"481c2bae45261ac80da20befba37b00a"},"turns":[{"turn":1,"key":"58710371e46e3a2756aacefa0fc6e543","digest":"4470f12215e8a017b3bf5467026d8c02"}],"messages":[{"turn":1,"role":"user","at":"2026-12-29T12:31:53.948305Z","locator":"m63cb718f2"},{"turn":1,"role":"assistant","at":"2026-12-29T12:31:54.948305Z","locator":"me2b95a5f0"}]}
f63098a0c0facbbb	6adbed44bbcc4f58ba4faa2e6e0e135b	3	379a869f8feaed526bbd923dd05d5943adf77f2a06708fddfc31e993d53e2108	2026-12-29T14:31:55.12818388Z	claude-code	f96a8a896bc56123	69f2ce72b85d45e8bcca8f8a0cadb12b	["a2489b16fc196357dc4fd17ac2c3de44"]	\N
\.
COPY public.record_counts (owner, project, records) FROM stdin;
33140b800b72a658	69f2ce72b85d45e8bcca8f8a0cadb12b	1
0883a1ede58b490d	79fb3521b0ca4e6481f1b35c635daa4a	1
f63098a0c0facbbb	69f2ce72b85d45e8bcca8f8a0cadb12b	3
\.
COPY public.record_terms (rowid, terms) FROM stdin;
1	'33140b800b72a658a' '33140b800b72a658account' '33140b800b72a658an' '33140b800b72a658choic' '33140b800b72a658design' '33140b800b72a658earlier' '33140b800b72a658shop' '33140b800b72a658the' '33140b800b72a658this' '33140b800b72a658to' '33140b800b72a658went' '33140b800b72a658§0d6041695480127ceadc0151d'
2	'0883a1ede58b490da' '0883a1ede58b490dheron' '0883a1ede58b490dis' '0883a1ede58b490ds' '0883a1ede58b490dteammat' '0883a1ede58b490dthe' '0883a1ede58b490d§0649332c29d4385580019e82d' '0883a1ede58b490d§1649332c29d4385580019e82d'
3	'f63098a0c0facbbba' 'f63098a0c0facbbbaccount' 'f63098a0c0facbbban' 'f63098a0c0facbbbchoic' 'f63098a0c0facbbbdesign' 'f63098a0c0facbbbearlier' 'f63098a0c0facbbbshop' 'f63098a0c0facbbbthe' 'f63098a0c0facbbbthis' 'f63098a0c0facbbbto' 'f63098a0c0facbbbwent' 'f63098a0c0facbbb§0d6041695480127ceadc0151d'
5	'f63098a0c0facbbbfed' 'f63098a0c0facbbbis' 'f63098a0c0facbbbthe' 'f63098a0c0facbbbwalrus' 'f63098a0c0facbbb§0d6041695480127ceadc0151d' 'f63098a0c0facbbb§1d6041695480127ceadc0151d'
6	'f63098a0c0facbbbbegun' 'f63098a0c0facbbbrefund' 'f63098a0c0facbbbwere' 'f63098a0c0facbbb§0d6041695480127ceadc0151d'
\.
COPY public.records (number, owner, id, sequence, project, kind, is_approved, is_pinned, supersedes, receipt, item_ref, is_users, wording, body) FROM stdin;
1	33140b800b72a658	d2dd84acb4cb4590875d8c967031b309	2	69f2ce72b85d45e8bcca8f8a0cadb12b	decision	0	0	\N	69e41fb1f80e47d9a683025250134946	t1_choice	0	315a9a3142e731ca0ef0a44fa2d21d9d	{"id":"d2dd84acb4cb4590875d8c967031b309","versionId":"07d19d3f580e4c2ea79b4bfcd431fac2","kind":"decision","title":"A design choice","statement":"This went to an earlier account.","workContext":"Designing the shop.","status":"contextual","origin":"session","attribution":"user","confidence":"stated","area":"system_design","project":"69f2ce72b85d45e8bcca8f8a0cadb12b","projectLabel":"shop","harness":"claude-code","occurredAt":"2026-12-29T12:31:53.948305Z","storedAt":"2026-12-29T14:31:53.378684834Z","sources":[{"type":"turn","harness":"claude-code","sessionRef":"ede173e9eb70c64b","turn":1,"role":"user","at":"2026-12-29T12:31:53.948305Z","locator":"m63cb718f2","turnKey":"58710371e46e3a2756aacefa0fc6e543","turnDigest":"4470f12215e8a017b3bf5467026d8c02"}],"entities":[],"episode":null,"pinned":false}
2	0883a1ede58b490d	7e7cccc5d2ba450e800db78746351252	1	79fb3521b0ca4e6481f1b35c635daa4a	decision	1	0	\N	\N	\N	1	ea6fa6de239f414b9104a1b073f51c00	{"id":"7e7cccc5d2ba450e800db78746351252","versionId":"e512d2d667cd43b4b85a54d881dac388","kind":"decision","title":null,"statement":"The heron is a teammate's.","workContext":null,"status":"approved","origin":"user","attribution":"user","confidence":"stated","area":"other","project":"79fb3521b0ca4e6481f1b35c635daa4a","projectLabel":"shop","harness":null,"occurredAt":"2026-12-29T14:31:54.247261217Z","storedAt":"2026-12-29T14:31:54.284704411Z","sources":[],"entities":[],"episode":null,"pinned":false}
3	f63098a0c0facbbb	2b830c6efe414f7aad70c323675943c8	2	69f2ce72b85d45e8bcca8f8a0cadb12b	decision	0	0	\N	270baf59f18c4389b7bc481adfc1a6e9	t1_choice	0	315a9a3142e731ca0ef0a44fa2d21d9d	{"id":"2b830c6efe414f7aad70c323675943c8","versionId":"2dc7187e171c48ee9b21c995312d3738","kind":"decision","title":"A design choice","statement":"This went to an earlier account.","workContext":"Designing the shop.","status":"contextual","origin":"session","attribution":"user","confidence":"stated","area":"system_design","project":"69f2ce72b85d45e8bcca8f8a0cadb12b","projectLabel":"shop","harness":"claude-code","occurredAt":"2026-12-29T12:31:53.948305Z","storedAt":"2026-12-29T14:31:55.014632817Z","sources":[{"type":"turn","harness":"claude-code","sessionRef":"ede173e9eb70c64b","turn":1,"role":"user","at":"2026-12-29T12:31:53.948305Z","locator":"m63cb718f2","turnKey":"58710371e46e3a2756aacefa0fc6e543","turnDigest":"4470f12215e8a017b3bf5467026d8c02"}],"entities":[],"episode":null,"pinned":false}
5	f63098a0c0facbbb	92cfe2a24af14c7b8c6535b665a57097	7	69f2ce72b85d45e8bcca8f8a0cadb12b	decision	1	0	\N	\N	\N	1	a7e58e3bf203db5f3d86efdcb1650525	{"id":"92cfe2a24af14c7b8c6535b665a57097","versionId":"7b8b402ed5844fa3a089437377ba0437","kind":"decision","title":null,"statement":"The walrus is fed.","workContext":null,"status":"approved","origin":"user","attribution":"user","confidence":"stated","area":"other","project":"69f2ce72b85d45e8bcca8f8a0cadb12b","projectLabel":"shop","harness":null,"occurredAt":"2026-12-29T14:31:55.517311256Z","storedAt":"2026-12-29T14:31:55.725873853Z","sources":[],"entities":[],"episode":null,"pinned":false,"revision":{"action":"edit","by":"user"}}
6	f63098a0c0facbbb	b0fcbb0134fb407dac534e7581ce3d95	8	69f2ce72b85d45e8bcca8f8a0cadb12b	activity	0	0	\N	\N	\N	0	7dad29325b6a13908dff0d6e35e3dd8a	{"id":"b0fcbb0134fb407dac534e7581ce3d95","versionId":"166088f1911c4db38946037594e0f8d6","kind":"activity","title":null,"statement":"Refunds were begun.","workContext":null,"status":"contextual","origin":"agent","attribution":"assistant","confidence":"reported","area":"other","project":"69f2ce72b85d45e8bcca8f8a0cadb12b","projectLabel":"shop","harness":null,"occurredAt":"2026-12-29T14:31:55.866339864Z","storedAt":"2026-12-29T14:31:55.919481271Z","sources":[],"entities":[],"episode":null,"pinned":false}
\.
COPY public.requests (owner, key, record) FROM stdin;
0883a1ede58b490d	fb784d6c06e8933072eac9c4551b0a1d	7e7cccc5d2ba450e800db78746351252
f63098a0c0facbbb	7502cbf82b81dffed40cc45308dc2c76	92cfe2a24af14c7b8c6535b665a57097
f63098a0c0facbbb	6fe4875306d9f023a41bed849f353118	92cfe2a24af14c7b8c6535b665a57097
f63098a0c0facbbb	624643aa34cbc68badd3c643b74a75b8	b0fcbb0134fb407dac534e7581ce3d95
\.
COPY public.shares (owner, project, team) FROM stdin;
f63098a0c0facbbb	69f2ce72b85d45e8bcca8f8a0cadb12b	core
0883a1ede58b490d	79fb3521b0ca4e6481f1b35c635daa4a	core
\.
COPY public.teams (name) FROM stdin;
core
\.
COPY public.terret_format (version) FROM stdin;
1
\.
COPY public.users (owner, name, secret) FROM stdin;
33140b800b72a658	earlier	4c24014de51d67a699f3e793da41bbd9aed8568008ddc0bd9bedfd4d9c17c1c7
0883a1ede58b490d	two	79d3f0de2c095a2e6180dd7ba169ac7033ef8df23b42b59aaa958a02170a1e90
f63098a0c0facbbb	one	ec6fd89bc667b8bb9eec48e345eb8b2d98cada16abbe522575f77d3cb4e2b1f3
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
