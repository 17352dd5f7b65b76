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
5	6	{"id":"4a6b706ad91e4dc3a82d239d24184b27","versionId":"5d9a7df5a33248268c40d07655f0dfb2","kind":"decision","title":null,"statement":"The walrus is small.","workContext":null,"status":"approved","origin":"user","attribution":"user","confidence":"stated","area":"other","project":"39cbddff0e2549b28cad29cc0c1bcdeb","projectLabel":"shop","harness":null,"occurredAt":"2026-12-29T12:05:21.791179723Z","storedAt":"2026-12-29T12:05:21.814700131Z","sources":[],"entities":[],"episode":null,"pinned":false}
\.
COPY public.erased_records (id, owner, sequence) FROM stdin;
bdc3e5d4115842da95c7fb4b24b30821	78316e8c09b35a95	5
\.
COPY public.held_turns (owner, turn_key, receipt, turn, turn_digest) FROM stdin;
609937e3311553ff	58710371e46e3a2756aacefa0fc6e543	2e9852b69fdc4677b5f706ff5660640b	1	4470f12215e8a017b3bf5467026d8c02
78316e8c09b35a95	58710371e46e3a2756aacefa0fc6e543	c3b2b610a086448cae641602501b0b21	1	4470f12215e8a017b3bf5467026d8c02
78316e8c09b35a95	a2489b16fc196357dc4fd17ac2c3de44	56d60d6f0add4f4685fccacfb9aa385d	1	f0c8ceed4f01aa433aa7f4fc508108ff
\.
COPY public.key_use (key, minute, requests) FROM stdin;
1f14431ab84d	29975765	9
0987ca60d516	29975765	7
83678e3eae87	29975765	22
\.
COPY public.keys (id, hash, owner, harness, is_read_only, created_at, revoked_at) FROM stdin;
1f14431ab84d	5508cdc99c17af9343b87d76e92dbd7c	609937e3311553ff	\N	0	2026-12-29T12:05:19.754812304Z	\N
0987ca60d516	0782a99672ac0b1e555fa195e90c4391	9827ce942cc1012b	\N	0	2026-12-29T12:05:20.046154611Z	\N
83678e3eae87	0868d7d81210888a39eea07208e3b498	78316e8c09b35a95	\N	0	2026-12-29T12:05:20.641590816Z	\N
\.
COPY public.members (team, owner) FROM stdin;
core	78316e8c09b35a95
core	9827ce942cc1012b
\.
COPY public.observations (owner, session_ref, at, body) FROM stdin;
609937e3311553ff	ede173e9eb70c64b	1798538721	{"sessionRef":"ede173e9eb70c64b","at":"2026-12-29T10:05:21.203828Z","turns":[{"turn":1,"model":"claude-test","thinking":null,"shows":[]}]}
78316e8c09b35a95	f96a8a896bc56123	1798538722	{"sessionRef":"f96a8a896bc56123","at":"2026-12-29T10:05:22.091353Z","turns":[{"turn":1,"model":"claude-test","thinking":null,"shows":[]}]}
78316e8c09b35a95	ede173e9eb70c64b	1798538721	{"sessionRef":"ede173e9eb70c64b","at":"2026-12-29T10:05:21.203828Z","turns":[{"turn":1,"model":"claude-test","thinking":null,"shows":[]}]}
\.
COPY public.owners (owner, sequence, generation) FROM stdin;
609937e3311553ff	2	2f1e5cd6fae04a38b12f4f6041660af4
9827ce942cc1012b	1	03334336be6c4b53bf02aa0d3de94e53
78316e8c09b35a95	8	fb1101bda9cd4eaabc3d29f35803e641
\.
COPY public.project_aliases (owner, kind, alias, project) FROM stdin;
609937e3311553ff	id	39cbddff0e2549b28cad29cc0c1bcdeb	39cbddff0e2549b28cad29cc0c1bcdeb
609937e3311553ff	origin	481c2bae45261ac80da20befba37b00a	39cbddff0e2549b28cad29cc0c1bcdeb
9827ce942cc1012b	id	af24ebc1eb954479ae91f8ab1562392c	af24ebc1eb954479ae91f8ab1562392c
9827ce942cc1012b	origin	481c2bae45261ac80da20befba37b00a	af24ebc1eb954479ae91f8ab1562392c
78316e8c09b35a95	id	39cbddff0e2549b28cad29cc0c1bcdeb	39cbddff0e2549b28cad29cc0c1bcdeb
78316e8c09b35a95	origin	481c2bae45261ac80da20befba37b00a	39cbddff0e2549b28cad29cc0c1bcdeb
\.
COPY public.projects (owner, id, label) FROM stdin;
609937e3311553ff	39cbddff0e2549b28cad29cc0c1bcdeb	shop
9827ce942cc1012b	af24ebc1eb954479ae91f8ab1562392c	shop
78316e8c09b35a95	39cbddff0e2549b28cad29cc0c1bcdeb	shop
\.
COPY public.published (owner, project, id, sequence) FROM stdin;
9827ce942cc1012b	af24ebc1eb954479ae91f8ab1562392c	ab98399abc0e46aaa25cfc0cb1044ef4	1
78316e8c09b35a95	39cbddff0e2549b28cad29cc0c1bcdeb	4a6b706ad91e4dc3a82d239d24184b27	7
\.
COPY public.purged_turns (owner, turn_key) FROM stdin;
78316e8c09b35a95	a2489b16fc196357dc4fd17ac2c3de44
\.
COPY public.receipts (owner, id, sequence, digest, accepted_at, harness, session_ref, project, turn_keys, delivery) FROM stdin;
609937e3311553ff	2e9852b69fdc4677b5f706ff5660640b	1	d40b49e44a21eff7d0009a39dbe09042de40d0c9ae80ae76a565aabb71b334bb	2026-12-29T12:05:20.450816431Z	claude-code	ede173e9eb70c64b	39cbddff0e2549b28cad29cc0c1bcdeb	["58710371e46e3a2756aacefa0fc6e543"]	{"payload":{"harness":"claude-code","sessionRef":"ede173e9eb70c64b","fromTurn":1,"toTurn":1,"title":"Order storage","summary":"The user settled a design question.","decisions":["This went to an earlier account."],"verification":[],"evidence":[{"kind":"decision","title":"A design choice","statement":"This went to an earlier account.","itemRef":"t1_choice","workContext":"Designing the shop.","decisionRefs":[0],"sources":[{"role":"user","turn":1,"locator":"m63cb718f2","excerptMode":"synthesized"}],"attribution":"user","area":"system_design","confidence":"stated"}],"redactionVersion":5},"project":{"id":"39cbddff0e2549b28cad29cc0c1bcdeb","label":"shop","originHash":"481c2bae45261ac80da20befba37b00a"},"turns":[{"turn":1,"key":"58710371e46e3a2756aacefa0fc6e543","digest":"4470f12215e8a017b3bf5467026d8c02"}],"messages":[{"turn":1,"role":"user","at":"2026-12-29T10:05:21.203828Z","locator":"m63cb718f2"},{"turn":1,"role":"assistant","at":"2026-12-29T10:05:22.203828Z","locator":"me2b95a5f0"}]}
78316e8c09b35a95	c3b2b610a086448cae641602501b0b21	1	d40b49e44a21eff7d0009a39dbe09042de40d0c9ae80ae76a565aabb71b334bb	2026-12-29T12:05:21.383025431Z	claude-code	ede173e9eb70c64b	39cbddff0e2549b28cad29cc0c1bcdeb	["58710371e46e3a2756aacefa0fc6e543"]	{"payload":{"harness":"claude-code","sessionRef":"ede173e9eb70c64b","fromTurn":1,"toTurn":1,"title":"Order storage","summary":"The user settled a design question.","decisions":["This went to an earlier account."],"verification":[],"evidence":[{"kind":"decision","title":"A design choice","statement":"This went to an earlier account.","itemRef":"t1_choice","workContext":"Designing the shop.","decisionRefs":[0],"sources":[{"role":"user","turn":1,"locator":"m63cb718f2","excerptMode":"synthesized"}],"attribution":"user","area":"system_design","confidence":"stated"}],"redactionVersion":5},"project":{"id":"39cbddff0e2549b28cad29cc0c1bcdeb","label":"shop","originHash":"481c2bae45261ac80da20befba37b00a"},"turns":[{"turn":1,"key":"58710371e46e3a2756aacefa0fc6e543","digest":"4470f12215e8a017b3bf5467026d8c02"}],"messages":[{"turn":1,"role":"user","at":"2026-12-29T10:05:21.203828Z","locator":"m63cb718f2"},{"turn":1,"role":"assistant","at":"2026-12-29T10:05:22.203828Z","locator":"me2b95a5f0"}]}
78316e8c09b35a95	56d60d6f0add4f4685fccacfb9aa385d	3	379a869f8feaed526bbd923dd05d5943adf77f2a06708fddfc31e993d53e2108	2026-12-29T12:05:21.4665496Z	claude-code	f96a8a896bc56123	39cbddff0e2549b28cad29cc0c1bcdeb	["a2489b16fc196357dc4fd17ac2c3de44"]	\N
\.
COPY public.record_counts (owner, project, records) FROM stdin;
609937e3311553ff	39cbddff0e2549b28cad29cc0c1bcdeb	1
9827ce942cc1012b	af24ebc1eb954479ae91f8ab1562392c	1
78316e8c09b35a95	39cbddff0e2549b28cad29cc0c1bcdeb	3
\.
COPY public.record_terms (rowid, terms) FROM stdin;
1	'609937e3311553ffa' '609937e3311553ffaccount' '609937e3311553ffan' '609937e3311553ffchoic' '609937e3311553ffdesign' '609937e3311553ffearlier' '609937e3311553ffshop' '609937e3311553ffthe' '609937e3311553ffthis' '609937e3311553ffto' '609937e3311553ffwent' '609937e3311553ff§0193d80b83b19318c58037d80'
2	'9827ce942cc1012ba' '9827ce942cc1012bheron' '9827ce942cc1012bis' '9827ce942cc1012bs' '9827ce942cc1012bteammat' '9827ce942cc1012bthe' '9827ce942cc1012b§0ff137fe4fc48b01329a32620' '9827ce942cc1012b§1ff137fe4fc48b01329a32620'
3	'78316e8c09b35a95a' '78316e8c09b35a95account' '78316e8c09b35a95an' '78316e8c09b35a95choic' '78316e8c09b35a95design' '78316e8c09b35a95earlier' '78316e8c09b35a95shop' '78316e8c09b35a95the' '78316e8c09b35a95this' '78316e8c09b35a95to' '78316e8c09b35a95went' '78316e8c09b35a95§0193d80b83b19318c58037d80'
5	'78316e8c09b35a95fed' '78316e8c09b35a95is' '78316e8c09b35a95the' '78316e8c09b35a95walrus' '78316e8c09b35a95§0193d80b83b19318c58037d80' '78316e8c09b35a95§1193d80b83b19318c58037d80'
6	'78316e8c09b35a95begun' '78316e8c09b35a95refund' '78316e8c09b35a95were' '78316e8c09b35a95§0193d80b83b19318c58037d80'
\.
COPY public.records (number, owner, id, sequence, project, kind, is_approved, is_pinned, supersedes, receipt, item_ref, is_users, wording, body) FROM stdin;
1	609937e3311553ff	f3efcc2708104f65b6a83c96c3e4f6dc	2	39cbddff0e2549b28cad29cc0c1bcdeb	decision	0	0	\N	2e9852b69fdc4677b5f706ff5660640b	t1_choice	0	c67cdac7a205a57963273e1835382757	{"id":"f3efcc2708104f65b6a83c96c3e4f6dc","versionId":"37f71c938a994a598c819861597d17c2","kind":"decision","title":"A design choice","statement":"This went to an earlier account.","workContext":"Designing the shop.","status":"contextual","origin":"session","attribution":"user","confidence":"stated","area":"system_design","project":"39cbddff0e2549b28cad29cc0c1bcdeb","projectLabel":"shop","harness":"claude-code","occurredAt":"2026-12-29T10:05:21.203828Z","storedAt":"2026-12-29T12:05:20.450816431Z","sources":[{"type":"turn","harness":"claude-code","sessionRef":"ede173e9eb70c64b","turn":1,"role":"user","at":"2026-12-29T10:05:21.203828Z","locator":"m63cb718f2","turnKey":"58710371e46e3a2756aacefa0fc6e543","turnDigest":"4470f12215e8a017b3bf5467026d8c02"}],"entities":[],"episode":null,"pinned":false}
2	9827ce942cc1012b	ab98399abc0e46aaa25cfc0cb1044ef4	1	af24ebc1eb954479ae91f8ab1562392c	decision	1	0	\N	\N	\N	1	222a04889914801e65d96f0ca8a70aad	{"id":"ab98399abc0e46aaa25cfc0cb1044ef4","versionId":"7f254cb3cbe7493898fb7f0da4059186","kind":"decision","title":null,"statement":"The heron is a teammate's.","workContext":null,"status":"approved","origin":"user","attribution":"user","confidence":"stated","area":"other","project":"af24ebc1eb954479ae91f8ab1562392c","projectLabel":"shop","harness":null,"occurredAt":"2026-12-29T12:05:20.887925615Z","storedAt":"2026-12-29T12:05:20.911898073Z","sources":[],"entities":[],"episode":null,"pinned":false}
3	78316e8c09b35a95	b60ac971c313457da5902ada291b3ce8	2	39cbddff0e2549b28cad29cc0c1bcdeb	decision	0	0	\N	c3b2b610a086448cae641602501b0b21	t1_choice	0	c67cdac7a205a57963273e1835382757	{"id":"b60ac971c313457da5902ada291b3ce8","versionId":"f3f83b9b6c684d81824926904d92ad5f","kind":"decision","title":"A design choice","statement":"This went to an earlier account.","workContext":"Designing the shop.","status":"contextual","origin":"session","attribution":"user","confidence":"stated","area":"system_design","project":"39cbddff0e2549b28cad29cc0c1bcdeb","projectLabel":"shop","harness":"claude-code","occurredAt":"2026-12-29T10:05:21.203828Z","storedAt":"2026-12-29T12:05:21.383025431Z","sources":[{"type":"turn","harness":"claude-code","sessionRef":"ede173e9eb70c64b","turn":1,"role":"user","at":"2026-12-29T10:05:21.203828Z","locator":"m63cb718f2","turnKey":"58710371e46e3a2756aacefa0fc6e543","turnDigest":"4470f12215e8a017b3bf5467026d8c02"}],"entities":[],"episode":null,"pinned":false}
5	78316e8c09b35a95	4a6b706ad91e4dc3a82d239d24184b27	7	39cbddff0e2549b28cad29cc0c1bcdeb	decision	1	0	\N	\N	\N	1	f56d2edb6eb1552cd11e7c7711160eeb	{"id":"4a6b706ad91e4dc3a82d239d24184b27","versionId":"f2e235c5d35d4faa823d0810f00878ed","kind":"decision","title":null,"statement":"The walrus is fed.","workContext":null,"status":"approved","origin":"user","attribution":"user","confidence":"stated","area":"other","project":"39cbddff0e2549b28cad29cc0c1bcdeb","projectLabel":"shop","harness":null,"occurredAt":"2026-12-29T12:05:21.791179723Z","storedAt":"2026-12-29T12:05:21.923277089Z","sources":[],"entities":[],"episode":null,"pinned":false,"revision":{"action":"edit","by":"user"}}
6	78316e8c09b35a95	248dffe5af2a4ab29647e6b03008f265	8	39cbddff0e2549b28cad29cc0c1bcdeb	activity	0	0	\N	\N	\N	0	acbd4b696b6496b51aee23b67cce2a43	{"id":"248dffe5af2a4ab29647e6b03008f265","versionId":"1bb2e989de5b4583aea970ef7872e96e","kind":"activity","title":null,"statement":"Refunds were begun.","workContext":null,"status":"contextual","origin":"agent","attribution":"assistant","confidence":"reported","area":"other","project":"39cbddff0e2549b28cad29cc0c1bcdeb","projectLabel":"shop","harness":null,"occurredAt":"2026-12-29T12:05:22.032472265Z","storedAt":"2026-12-29T12:05:22.054852262Z","sources":[],"entities":[],"episode":null,"pinned":false}
\.
COPY public.requests (owner, key, record) FROM stdin;
9827ce942cc1012b	7204119d0906ed70317d29e5ab9c42bb	ab98399abc0e46aaa25cfc0cb1044ef4
78316e8c09b35a95	f13028869156403da11414b8a1774716	4a6b706ad91e4dc3a82d239d24184b27
78316e8c09b35a95	16183f2fc1ba59c6d81ad21481902a80	4a6b706ad91e4dc3a82d239d24184b27
78316e8c09b35a95	7eb7aeeacdd8290ccfeb8f79df0a8fb2	248dffe5af2a4ab29647e6b03008f265
\.
COPY public.shares (owner, project, team) FROM stdin;
78316e8c09b35a95	39cbddff0e2549b28cad29cc0c1bcdeb	core
9827ce942cc1012b	af24ebc1eb954479ae91f8ab1562392c	core
\.
COPY public.teams (name) FROM stdin;
core
\.
COPY public.terret_format (version) FROM stdin;
1
\.
COPY public.users (owner, name, secret) FROM stdin;
609937e3311553ff	earlier	c1218b6f13c334b25877bea698ea4750e5613369ac70b0d9a39eab4948f64410
9827ce942cc1012b	two	392447e475f1b82d83ab66ddf31421d344212636602eb91c03641891f347aed5
78316e8c09b35a95	one	28823046dbf47108325e51228748bc9b1128ca2575d120618851c4e0a2d70767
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
