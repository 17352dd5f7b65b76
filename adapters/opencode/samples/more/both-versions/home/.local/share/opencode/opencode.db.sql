PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE `account` (
          `id` text PRIMARY KEY,
          `email` text NOT NULL,
          `url` text NOT NULL,
          `access_token` text NOT NULL,
          `refresh_token` text NOT NULL,
          `token_expiry` integer,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL
        );
CREATE TABLE `account_state` (
          `id` integer PRIMARY KEY,
          `active_account_id` text,
          `active_org_id` text,
          CONSTRAINT `fk_account_state_active_account_id_account_id_fk` FOREIGN KEY (`active_account_id`) REFERENCES `account`(`id`) ON DELETE SET NULL
        );
CREATE TABLE `blob` (
          `hash` text PRIMARY KEY,
          `mime` text NOT NULL,
          `bytes` integer NOT NULL,
          `width` integer,
          `height` integer,
          `data` blob NOT NULL,
          `time_created` integer NOT NULL
        );
CREATE TABLE `blob_ref` (
          `session_id` text NOT NULL,
          `message_id` text NOT NULL,
          `hash` text NOT NULL,
          `seq` integer NOT NULL,
          CONSTRAINT `blob_ref_pk` PRIMARY KEY(`session_id`, `message_id`, `hash`),
          CONSTRAINT `fk_blob_ref_session_id_session_v2_id_fk` FOREIGN KEY (`session_id`) REFERENCES `session_v2`(`id`) ON DELETE CASCADE,
          CONSTRAINT `fk_blob_ref_hash_blob_hash_fk` FOREIGN KEY (`hash`) REFERENCES `blob`(`hash`) ON DELETE CASCADE
        );
CREATE TABLE `control_account` (
          `email` text NOT NULL,
          `url` text NOT NULL,
          `access_token` text NOT NULL,
          `refresh_token` text NOT NULL,
          `token_expiry` integer,
          `active` integer NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          CONSTRAINT `control_account_pk` PRIMARY KEY(`email`, `url`)
        );
CREATE TABLE `credential` (
          `id` text PRIMARY KEY,
          `integration_id` text,
          `label` text NOT NULL,
          `value` text NOT NULL,
          `connector_id` text,
          `method_id` text,
          `active` integer,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL
        );
CREATE TABLE `event` (
          `id` text PRIMARY KEY,
          `aggregate_id` text NOT NULL,
          `seq` integer NOT NULL,
          `type` text NOT NULL,
          `data` text NOT NULL, `created` integer DEFAULT 0 NOT NULL,
          CONSTRAINT `fk_event_aggregate_id_event_sequence_aggregate_id_fk` FOREIGN KEY (`aggregate_id`) REFERENCES `event_sequence`(`aggregate_id`) ON DELETE CASCADE
        );
CREATE TABLE `event_sequence` (
          `aggregate_id` text PRIMARY KEY,
          `seq` integer NOT NULL,
          `owner_id` text
        );
INSERT INTO "event_sequence" VALUES('ses_d523cdddbffe1kFvNnyCsH5Mug',57,NULL);
INSERT INTO "event_sequence" VALUES('ses_d523c9622ffeuIEabjYZ8jGL7E',53,NULL);
INSERT INTO "event_sequence" VALUES('ses_d523c95b4ffeHHtPdWM0xKI2dl',11,NULL);
CREATE TABLE `instruction_blob` (
          `hash` text PRIMARY KEY,
          `value` text
        );
INSERT INTO "instruction_blob" VALUES('1f1291478accf8b3e4d96a40c150bf844d60557dede4aae56c47ea0043bbdce2','"[vendor prompt removed]"');
INSERT INTO "instruction_blob" VALUES('8394362d28c82fa4d13c7a9f5568c05680f6687e07db8f426a0e3c92f3027dc9','"[vendor prompt removed]"');
INSERT INTO "instruction_blob" VALUES('e14fbc14059c45374f9a7ed4d6c64fd9b01dc13bcc935c42bc1094b2b62b0e74','"[vendor prompt removed]"');
INSERT INTO "instruction_blob" VALUES('b9844d672e35f614b1575ce27a5f96ec67e26538a2b48afdc1504fb617aa76c9','"[vendor prompt removed]"');
CREATE TABLE `instruction_entry` (
          `session_id` text NOT NULL,
          `key` text NOT NULL,
          `value` text,
          `removed` integer DEFAULT false NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          CONSTRAINT `instruction_entry_pk` PRIMARY KEY(`session_id`, `key`),
          CONSTRAINT `fk_instruction_entry_session_id_session_v2_id_fk` FOREIGN KEY (`session_id`) REFERENCES `session_v2`(`id`) ON DELETE CASCADE
        );
CREATE TABLE `instruction_state` (
          `session_id` text PRIMARY KEY,
          `epoch_start` integer NOT NULL,
          `through_seq` integer NOT NULL,
          `initial_values` text NOT NULL,
          `current_values` text NOT NULL,
          CONSTRAINT `fk_instruction_state_session_id_session_v2_id_fk` FOREIGN KEY (`session_id`) REFERENCES `session_v2`(`id`) ON DELETE CASCADE
        );
INSERT INTO "instruction_state" VALUES('ses_d523cdddbffe1kFvNnyCsH5Mug',12,12,'{"core/codemode":"1f1291478accf8b3e4d96a40c150bf844d60557dede4aae56c47ea0043bbdce2","core/skill-guidance":"8394362d28c82fa4d13c7a9f5568c05680f6687e07db8f426a0e3c92f3027dc9","core/date":"e14fbc14059c45374f9a7ed4d6c64fd9b01dc13bcc935c42bc1094b2b62b0e74","core/environment":"b9844d672e35f614b1575ce27a5f96ec67e26538a2b48afdc1504fb617aa76c9"}','{"core/codemode":"1f1291478accf8b3e4d96a40c150bf844d60557dede4aae56c47ea0043bbdce2","core/skill-guidance":"8394362d28c82fa4d13c7a9f5568c05680f6687e07db8f426a0e3c92f3027dc9","core/date":"e14fbc14059c45374f9a7ed4d6c64fd9b01dc13bcc935c42bc1094b2b62b0e74","core/environment":"b9844d672e35f614b1575ce27a5f96ec67e26538a2b48afdc1504fb617aa76c9"}');
INSERT INTO "instruction_state" VALUES('ses_d523c9622ffeuIEabjYZ8jGL7E',0,0,'{"core/codemode":"1f1291478accf8b3e4d96a40c150bf844d60557dede4aae56c47ea0043bbdce2","core/skill-guidance":"8394362d28c82fa4d13c7a9f5568c05680f6687e07db8f426a0e3c92f3027dc9","core/date":"e14fbc14059c45374f9a7ed4d6c64fd9b01dc13bcc935c42bc1094b2b62b0e74","core/environment":"b9844d672e35f614b1575ce27a5f96ec67e26538a2b48afdc1504fb617aa76c9"}','{"core/codemode":"1f1291478accf8b3e4d96a40c150bf844d60557dede4aae56c47ea0043bbdce2","core/skill-guidance":"8394362d28c82fa4d13c7a9f5568c05680f6687e07db8f426a0e3c92f3027dc9","core/date":"e14fbc14059c45374f9a7ed4d6c64fd9b01dc13bcc935c42bc1094b2b62b0e74","core/environment":"b9844d672e35f614b1575ce27a5f96ec67e26538a2b48afdc1504fb617aa76c9"}');
INSERT INTO "instruction_state" VALUES('ses_d523c95b4ffeHHtPdWM0xKI2dl',4,4,'{"core/codemode":"1f1291478accf8b3e4d96a40c150bf844d60557dede4aae56c47ea0043bbdce2","core/skill-guidance":"8394362d28c82fa4d13c7a9f5568c05680f6687e07db8f426a0e3c92f3027dc9","core/date":"e14fbc14059c45374f9a7ed4d6c64fd9b01dc13bcc935c42bc1094b2b62b0e74","core/environment":"b9844d672e35f614b1575ce27a5f96ec67e26538a2b48afdc1504fb617aa76c9"}','{"core/codemode":"1f1291478accf8b3e4d96a40c150bf844d60557dede4aae56c47ea0043bbdce2","core/skill-guidance":"8394362d28c82fa4d13c7a9f5568c05680f6687e07db8f426a0e3c92f3027dc9","core/date":"e14fbc14059c45374f9a7ed4d6c64fd9b01dc13bcc935c42bc1094b2b62b0e74","core/environment":"b9844d672e35f614b1575ce27a5f96ec67e26538a2b48afdc1504fb617aa76c9"}');
CREATE TABLE `job` (
          `notification_id` text PRIMARY KEY,
          `id` text NOT NULL,
          `session_id` text NOT NULL,
          `child_session_id` text,
          `kind` text NOT NULL,
          `title` text,
          `status` text NOT NULL,
          `output` text,
          `error` text,
          `recovery` text NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL
        );
CREATE TABLE `kv` (
          `key` text PRIMARY KEY,
          `value` text NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL
        );
INSERT INTO "kv" VALUES('migration.v1-v2','{"phase":"completed"}',1798211584930,1798211584953);
INSERT INTO "kv" VALUES('plugin:006f00700065006e0063006f00640065002e0067006f0061006c:session:ses_d523c95b4ffeHHtPdWM0xKI2dl','{"id":"0ca8ff40-0988-4fb9-8209-c262a94d0f61","objective":"Keep p99 < 5 ms","status":"complete","rounds":0,"maxRounds":50,"boot":"d2444377-d81a-405e-8be7-b7cde30398e3","updatedAt":1798211594938,"reason":"seen"}',1798211594838,1798211594939);
CREATE TABLE `message` (
          `id` text PRIMARY KEY,
          `session_id` text NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `data` text NOT NULL,
          CONSTRAINT `fk_message_session_id_session_id_fk` FOREIGN KEY (`session_id`) REFERENCES `session`(`id`) ON DELETE CASCADE
        );
INSERT INTO "message" VALUES('msg_2adc3227a0013V3BqHFcpbdYzH','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211576442,1798211578768,'{"role":"user","time":{"created":1798211576442},"agent":"build","model":{"providerID":"stub","modelID":"m1"},"summary":{"diffs":[]}}');
INSERT INTO "message" VALUES('msg_2adc32760001dJgRcbmiiN9y0J','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211577696,1798211578659,'{"parentID":"msg_2adc3227a0013V3BqHFcpbdYzH","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/home/dev/app","root":"/home/dev/app"},"cost":0,"tokens":{"total":120,"input":100,"output":20,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"m1","providerID":"stub","time":{"created":1798211577696,"completed":1798211578658},"finish":"stop"}');
INSERT INTO "message" VALUES('msg_2adc32b47001xwOXe6TuWR8YII','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211578695,1798211583038,'{"role":"user","time":{"created":1798211578695},"agent":"build","model":{"providerID":"stub","modelID":"m1"},"summary":{"diffs":[]}}');
INSERT INTO "message" VALUES('msg_2adc32b7f001wTh2b1PfD8rWkZ','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211578751,1798211582963,'{"parentID":"msg_2adc32b47001xwOXe6TuWR8YII","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/home/dev/app","root":"/home/dev/app"},"cost":0,"tokens":{"total":120,"input":100,"output":20,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"m1","providerID":"stub","time":{"created":1798211578751,"completed":1798211582961},"finish":"tool-calls"}');
INSERT INTO "message" VALUES('msg_2adc335830011AhRA3BGoQygyS','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211581315,1798211583095,'{"role":"user","time":{"created":1798211581315},"agent":"build","model":{"providerID":"stub","modelID":"m1"},"summary":{"diffs":[]}}');
INSERT INTO "message" VALUES('msg_2adc33bf8001N1ePwSoH0k4ara','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211582968,1798211583078,'{"parentID":"msg_2adc335830011AhRA3BGoQygyS","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/home/dev/app","root":"/home/dev/app"},"cost":0,"tokens":{"total":120,"input":100,"output":20,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"m1","providerID":"stub","time":{"created":1798211582968,"completed":1798211583077},"finish":"stop"}');
INSERT INTO "message" VALUES('msg_2adc33c87001holqL6gu2ZSyOR','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211583111,1798211583404,'{"role":"user","time":{"created":1798211583111},"agent":"build","model":{"providerID":"stub","modelID":"m1"},"summary":{"diffs":[]}}');
INSERT INTO "message" VALUES('msg_2adc33c93001rYXkTHAsNQ7k7r','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211583123,1798211583289,'{"parentID":"msg_2adc33c87001holqL6gu2ZSyOR","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/home/dev/app","root":"/home/dev/app"},"cost":0,"tokens":{"total":120,"input":100,"output":20,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"m1","providerID":"stub","time":{"created":1798211583123,"completed":1798211583288},"finish":"tool-calls"}');
INSERT INTO "message" VALUES('msg_2adc33d3b001nJ0mp6k56TTRYd','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211583291,1798211583386,'{"parentID":"msg_2adc33c87001holqL6gu2ZSyOR","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/home/dev/app","root":"/home/dev/app"},"cost":0,"tokens":{"total":120,"input":100,"output":20,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"m1","providerID":"stub","time":{"created":1798211583291,"completed":1798211583384},"finish":"stop"}');
INSERT INTO "message" VALUES('msg_2adc37c1c0011t65FinJ0f1ZoW','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211599388,1798211600480,'{"role":"user","time":{"created":1798211599388},"agent":"build","model":{"providerID":"stub","modelID":"m1"},"summary":{"diffs":[]}}');
INSERT INTO "message" VALUES('msg_2adc38030001aS7bMxUTuYjRiz','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211600432,1798211601195,'{"parentID":"msg_2adc37c1c0011t65FinJ0f1ZoW","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/home/dev/app","root":"/home/dev/app"},"cost":0,"tokens":{"total":120,"input":100,"output":20,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"m1","providerID":"stub","time":{"created":1798211600432,"completed":1798211601194},"finish":"stop"}');
CREATE TABLE "migration" (id TEXT PRIMARY KEY, time_completed INTEGER NOT NULL);
INSERT INTO "migration" VALUES('20260127222353_familiar_lady_ursula',1798211575486);
INSERT INTO "migration" VALUES('20260211171708_add_project_commands',1798211575490);
INSERT INTO "migration" VALUES('20260213144116_wakeful_the_professor',1798211575490);
INSERT INTO "migration" VALUES('20260225215848_workspace',1798211575491);
INSERT INTO "migration" VALUES('20260227213759_add_session_workspace_id',1798211575491);
INSERT INTO "migration" VALUES('20260228203230_blue_harpoon',1798211575494);
INSERT INTO "migration" VALUES('20260303231226_add_workspace_fields',1798211575494);
INSERT INTO "migration" VALUES('20260309230000_move_org_to_state',1798211575494);
INSERT INTO "migration" VALUES('20260312043431_session_message_cursor',1798211575495);
INSERT INTO "migration" VALUES('20260323234822_events',1798211575495);
INSERT INTO "migration" VALUES('20260410174513_workspace-name',1798211575495);
INSERT INTO "migration" VALUES('20260413175956_chief_energizer',1798211575495);
INSERT INTO "migration" VALUES('20260423070820_add_icon_url_override',1798211575495);
INSERT INTO "migration" VALUES('20260427172553_slow_nightmare',1798211575495);
INSERT INTO "migration" VALUES('20260428004200_add_session_path',1798211575495);
INSERT INTO "migration" VALUES('20260501142318_next_venus',1798211575495);
INSERT INTO "migration" VALUES('20260504145000_add_sync_owner',1798211575495);
INSERT INTO "migration" VALUES('20260507164347_add_workspace_time',1798211575495);
INSERT INTO "migration" VALUES('20260510033149_session_usage',1798211575495);
INSERT INTO "migration" VALUES('20260511000411_data_migration_state',1798211575496);
INSERT INTO "migration" VALUES('20260511173437_session-metadata',1798211575496);
INSERT INTO "migration" VALUES('20260601010001_normalize_storage_paths',1798211575496);
INSERT INTO "migration" VALUES('20260601202201_amazing_prowler',1798211575496);
INSERT INTO "migration" VALUES('20260602002951_lowly_union_jack',1798211575499);
INSERT INTO "migration" VALUES('20260602182828_add_project_directories',1798211575500);
INSERT INTO "migration" VALUES('20260603001617_session_message_projection_indexes',1798211575500);
INSERT INTO "migration" VALUES('20260603040000_session_message_projection_order',1798211575500);
INSERT INTO "migration" VALUES('20260603141458_session_input_inbox',1798211575500);
INSERT INTO "migration" VALUES('20260603160727_jittery_ezekiel_stane',1798211575500);
INSERT INTO "migration" VALUES('20260604172448_event_sourced_session_input',1798211575500);
INSERT INTO "migration" VALUES('20260605003541_add_session_context_snapshot',1798211575500);
INSERT INTO "migration" VALUES('20260605042240_add_context_epoch_agent',1798211575500);
INSERT INTO "migration" VALUES('20260611035744_credential',1798211575500);
INSERT INTO "migration" VALUES('20260611192811_lush_chimera',1798211575500);
INSERT INTO "migration" VALUES('20260612174303_project_dir_strategy',1798211575501);
INSERT INTO "migration" VALUES('20260622142730_simplify_session_context_epoch',1798211575501);
INSERT INTO "migration" VALUES('20260622170816_reset_v2_session_state',1798211575501);
INSERT INTO "migration" VALUES('20260622202450_simplify_session_input',1798211575501);
INSERT INTO "migration" VALUES('20260804233008_loose_psylocke',1798211584832);
INSERT INTO "migration" VALUES('20260805200742_import_legacy_credentials',1798211584837);
INSERT INTO "migration" VALUES('20260808023530_workspace_domain',1798211584846);
INSERT INTO "migration" VALUES('20260811161259_execution_claim_attempts',1798211584848);
INSERT INTO "migration" VALUES('20260812181746_session_inbox',1798211584849);
INSERT INTO "migration" VALUES('20260812213948_worktree',1798211584850);
INSERT INTO "migration" VALUES('20260819222447_session_viewed_state',1798211584852);
INSERT INTO "migration" VALUES('20260823191254_nullable_workspace_binding',1798211584855);
INSERT INTO "migration" VALUES('20260910120000_clear_v1_session_permission',1798211584856);
INSERT INTO "migration" VALUES('20260923013825_project_time_active',1798211584858);
INSERT INTO "migration" VALUES('20261007190000_azure_cli_external_credential',1798211584858);
INSERT INTO "migration" VALUES('20261010180456_project_time_archived',1798211584859);
INSERT INTO "migration" VALUES('20261024002554_session_allowance',1798211584860);
INSERT INTO "migration" VALUES('20261024175301_drop_session_allowance',1798211584862);
INSERT INTO "migration" VALUES('20261025123711_blob',1798211584864);
INSERT INTO "migration" VALUES('20261025154125_drop_session_pending',1798211584865);
INSERT INTO "migration" VALUES('20261026223005_schedule',1798211584866);
INSERT INTO "migration" VALUES('20261029002625_session_part',1798211584867);
INSERT INTO "migration" VALUES('20261029073502_session_time_busy',1798211584868);
INSERT INTO "migration" VALUES('20261029165540_schedule_checks',1798211584871);
INSERT INTO "migration" VALUES('20261030054400_job',1798211584873);
CREATE TABLE `part` (
          `id` text PRIMARY KEY,
          `message_id` text NOT NULL,
          `session_id` text NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `data` text NOT NULL,
          CONSTRAINT `fk_part_message_id_message_id_fk` FOREIGN KEY (`message_id`) REFERENCES `message`(`id`) ON DELETE CASCADE
        );
INSERT INTO "part" VALUES('prt_2adc322a8001lZcDGUEUVXkr6P','msg_2adc3227a0013V3BqHFcpbdYzH','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211576496,1798211576500,'{"type":"text","text":"Start in one"}');
INSERT INTO "part" VALUES('prt_2adc32adf0016HgbgeCRGiGaE6','msg_2adc32760001dJgRcbmiiN9y0J','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211578591,1798211578594,'{"snapshot":"831f213b14856ae6d1c9e4999ee78a9887c1652a","type":"step-start"}');
INSERT INTO "part" VALUES('prt_2adc32ae4001lHtnzne0ocx199','msg_2adc32760001dJgRcbmiiN9y0J','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211578596,1798211578602,'{"type":"text","text":"Started.","time":{"start":1798211578596,"end":1798211578601}}');
INSERT INTO "part" VALUES('prt_2adc32b0a001gV5gqofPg9PkIC','msg_2adc32760001dJgRcbmiiN9y0J','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211578634,1798211578636,'{"reason":"stop","snapshot":"831f213b14856ae6d1c9e4999ee78a9887c1652a","type":"step-finish","tokens":{"total":120,"input":100,"output":20,"reasoning":0,"cache":{"write":0,"read":0}},"cost":0}');
INSERT INTO "part" VALUES('prt_2adc32b48001o2UCWOeYYmRRzI','msg_2adc32b47001xwOXe6TuWR8YII','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211578698,1798211578699,'{"type":"text","text":"Run the slow checks in one"}');
INSERT INTO "part" VALUES('prt_2adc32bb3001eFjlZWe3IA8SJM','msg_2adc32b7f001wTh2b1PfD8rWkZ','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211578803,1798211578804,'{"snapshot":"831f213b14856ae6d1c9e4999ee78a9887c1652a","type":"step-start"}');
INSERT INTO "part" VALUES('prt_2adc32bb6001oWDc2qK1hfn0CY','msg_2adc32b7f001wTh2b1PfD8rWkZ','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211578807,1798211582914,'{"type":"tool","tool":"bash","callID":"call_7a959575","state":{"status":"completed","input":{"command":"sleep 4"},"output":"(no output)","metadata":{"output":"(no output)","exit":0,"truncated":false},"title":"sleep 4","time":{"start":1798211578819,"end":1798211582912}}}');
INSERT INTO "part" VALUES('prt_2adc33584001CtPQcPxZkOVI0l','msg_2adc335830011AhRA3BGoQygyS','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211581320,1798211581321,'{"type":"text","text":"and lint too, in one"}');
INSERT INTO "part" VALUES('prt_2adc33bd8001AqfMfV1YXgpAnW','msg_2adc32b7f001wTh2b1PfD8rWkZ','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211582936,1798211582939,'{"reason":"tool-calls","snapshot":"831f213b14856ae6d1c9e4999ee78a9887c1652a","type":"step-finish","tokens":{"total":120,"input":100,"output":20,"reasoning":0,"cache":{"write":0,"read":0}},"cost":0}');
INSERT INTO "part" VALUES('prt_2adc33c30001qRd1GhjsVuu3g7','msg_2adc33bf8001N1ePwSoH0k4ara','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211583024,1798211583028,'{"snapshot":"831f213b14856ae6d1c9e4999ee78a9887c1652a","type":"step-start"}');
INSERT INTO "part" VALUES('prt_2adc33c36001aTm6sUh0ZMs7ag','msg_2adc33bf8001N1ePwSoH0k4ara','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211583030,1798211583034,'{"type":"text","text":"Checked and linted in one.","time":{"start":1798211583030,"end":1798211583033}}');
INSERT INTO "part" VALUES('prt_2adc33c4f001pgUQT5x0bvCaR3','msg_2adc33bf8001N1ePwSoH0k4ara','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211583056,1798211583057,'{"reason":"stop","snapshot":"831f213b14856ae6d1c9e4999ee78a9887c1652a","type":"step-finish","tokens":{"total":120,"input":100,"output":20,"reasoning":0,"cache":{"write":0,"read":0}},"cost":0}');
INSERT INTO "part" VALUES('prt_2adc33c880012QDGbixPx1HfD6','msg_2adc33c87001holqL6gu2ZSyOR','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211583114,1798211583115,'{"type":"text","text":"Ask me about the store"}');
INSERT INTO "part" VALUES('prt_2adc33cc70010d7UJbQHDUE5Ug','msg_2adc33c93001rYXkTHAsNQ7k7r','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211583175,1798211583176,'{"snapshot":"831f213b14856ae6d1c9e4999ee78a9887c1652a","type":"step-start"}');
INSERT INTO "part" VALUES('prt_2adc33ccc0017FTz8n4PpSqSHi','msg_2adc33c93001rYXkTHAsNQ7k7r','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211583180,1798211583248,'{"type":"tool","tool":"question","callID":"call_93550da1","state":{"status":"completed","input":{"questions":[{"question":"Which store?","header":"Store","options":[{"label":"Postgres","description":"a"},{"label":"SQLite","description":"b"}]}]},"output":"User has answered your questions: \"Which store?\"=\"Postgres\". You can now continue with the user''s answers in mind.","metadata":{"answers":[["Postgres"]],"truncated":false},"title":"Asked 1 question","time":{"start":1798211583187,"end":1798211583247}}}');
INSERT INTO "part" VALUES('prt_2adc33d22001zf3NDSZOhKkDpG','msg_2adc33c93001rYXkTHAsNQ7k7r','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211583266,1798211583268,'{"reason":"tool-calls","snapshot":"831f213b14856ae6d1c9e4999ee78a9887c1652a","type":"step-finish","tokens":{"total":120,"input":100,"output":20,"reasoning":0,"cache":{"write":0,"read":0}},"cost":0}');
INSERT INTO "part" VALUES('prt_2adc33d68001msfb9ZRLE7iwP2','msg_2adc33d3b001nJ0mp6k56TTRYd','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211583336,1798211583337,'{"snapshot":"831f213b14856ae6d1c9e4999ee78a9887c1652a","type":"step-start"}');
INSERT INTO "part" VALUES('prt_2adc33d6b001Q9jjFQ3I3BEhvr','msg_2adc33d3b001nJ0mp6k56TTRYd','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211583339,1798211583342,'{"type":"text","text":"Postgres it is.","time":{"start":1798211583339,"end":1798211583341}}');
INSERT INTO "part" VALUES('prt_2adc33d7f0015cx8nzKkaFQceE','msg_2adc33d3b001nJ0mp6k56TTRYd','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211583360,1798211583361,'{"reason":"stop","snapshot":"831f213b14856ae6d1c9e4999ee78a9887c1652a","type":"step-finish","tokens":{"total":120,"input":100,"output":20,"reasoning":0,"cache":{"write":0,"read":0}},"cost":0}');
INSERT INTO "part" VALUES('prt_2adc37c20001gF03dPB1TjMVQM','msg_2adc37c1c0011t65FinJ0f1ZoW','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211599401,1798211599404,'{"type":"text","text":"Back in one"}');
INSERT INTO "part" VALUES('prt_2adc382f1001GXCm8iDrZ79A7a','msg_2adc38030001aS7bMxUTuYjRiz','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211601137,1798211601139,'{"snapshot":"831f213b14856ae6d1c9e4999ee78a9887c1652a","type":"step-start"}');
INSERT INTO "part" VALUES('prt_2adc382f6001TsO7148jqR0PQu','msg_2adc38030001aS7bMxUTuYjRiz','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211601142,1798211601147,'{"type":"text","text":"Still here.","time":{"start":1798211601142,"end":1798211601146}}');
INSERT INTO "part" VALUES('prt_2adc3831300146acx1Rp2oxxNB','msg_2adc38030001aS7bMxUTuYjRiz','ses_d523cdddbffe1kFvNnyCsH5Mug',1798211601171,1798211601173,'{"reason":"stop","snapshot":"831f213b14856ae6d1c9e4999ee78a9887c1652a","type":"step-finish","tokens":{"total":120,"input":100,"output":20,"reasoning":0,"cache":{"write":0,"read":0}},"cost":0}');
CREATE TABLE `permission` (
          `id` text PRIMARY KEY,
          `project_id` text NOT NULL,
          `action` text NOT NULL,
          `resource` text NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          CONSTRAINT `fk_permission_project_id_project_id_fk` FOREIGN KEY (`project_id`) REFERENCES `project`(`id`) ON DELETE CASCADE
        );
CREATE TABLE `project` (
          `id` text PRIMARY KEY,
          `worktree` text NOT NULL,
          `vcs` text,
          `name` text,
          `icon_url` text,
          `icon_url_override` text,
          `icon_color` text,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `time_initialized` integer,
          `sandboxes` text NOT NULL,
          `commands` text
        , `time_active` integer DEFAULT 0 NOT NULL, `time_archived` integer);
INSERT INTO "project" VALUES('07a7a50254bbe845d5937994b229ff5453c4dfb0','/home/dev/app','git',NULL,NULL,NULL,NULL,1798211576296,1798211599308,NULL,'[]',NULL,1798211589011,NULL);
INSERT INTO "project" VALUES('global','/',NULL,NULL,NULL,NULL,NULL,1798211584928,1798211584928,NULL,'[]',NULL,1798211584928,NULL);
CREATE TABLE `project_directory` (
          `project_id` text NOT NULL,
          `directory` text NOT NULL,
          `type` text,
          `strategy` text,
          `time_created` integer NOT NULL,
          CONSTRAINT `project_directory_pk` PRIMARY KEY(`project_id`, `directory`),
          CONSTRAINT `fk_project_directory_project_id_project_id_fk` FOREIGN KEY (`project_id`) REFERENCES `project`(`id`) ON DELETE CASCADE
        );
INSERT INTO "project_directory" VALUES('07a7a50254bbe845d5937994b229ff5453c4dfb0','/home/dev/app',NULL,NULL,1798211576301);
CREATE TABLE `schedule` (
          `id` text PRIMARY KEY,
          `session_id` text,
          `name` text,
          `action` text NOT NULL,
          `when` text NOT NULL,
          `tz` text NOT NULL,
          `status` text DEFAULT 'active' NOT NULL,
          `next_due_at` integer,
          `ends_at` integer,
          `remaining_runs` integer,
          `run_count` integer DEFAULT 0 NOT NULL,
          `last_fired_at` integer,
          `last_message_id` text,
          `last_outcome` text,
          `retry_at` integer,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL, `check` text, `checks` integer DEFAULT 0 NOT NULL, `failures` integer DEFAULT 0 NOT NULL, `state` text,
          CONSTRAINT `fk_schedule_session_id_session_v2_id_fk` FOREIGN KEY (`session_id`) REFERENCES `session_v2`(`id`) ON DELETE CASCADE
        );
CREATE TABLE `session` (
          `id` text PRIMARY KEY,
          `project_id` text NOT NULL,
          `workspace_id` text,
          `parent_id` text,
          `slug` text NOT NULL,
          `directory` text NOT NULL,
          `path` text,
          `title` text NOT NULL,
          `version` text NOT NULL,
          `share_url` text,
          `summary_additions` integer,
          `summary_deletions` integer,
          `summary_files` integer,
          `summary_diffs` text,
          `metadata` text,
          `cost` real DEFAULT 0 NOT NULL,
          `tokens_input` integer DEFAULT 0 NOT NULL,
          `tokens_output` integer DEFAULT 0 NOT NULL,
          `tokens_reasoning` integer DEFAULT 0 NOT NULL,
          `tokens_cache_read` integer DEFAULT 0 NOT NULL,
          `tokens_cache_write` integer DEFAULT 0 NOT NULL,
          `revert` text,
          `permission` text,
          `agent` text,
          `model` text,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `time_compacting` integer,
          `time_archived` integer,
          CONSTRAINT `fk_session_project_id_project_id_fk` FOREIGN KEY (`project_id`) REFERENCES `project`(`id`) ON DELETE CASCADE
        );
INSERT INTO "session" VALUES('ses_d523cdddbffe1kFvNnyCsH5Mug','07a7a50254bbe845d5937994b229ff5453c4dfb0',NULL,NULL,'happy-pixel','/home/dev/app','','STUB_TITLE','1.19.5',NULL,0,0,0,NULL,NULL,0.0,600,120,0,0,0,NULL,NULL,'build','{"id":"m1","providerID":"stub","variant":"default"}',1798211576357,1798211601206,NULL,NULL);
CREATE TABLE `session_inbox` (
          `id` text PRIMARY KEY,
          `session_id` text NOT NULL,
          `type` text NOT NULL,
          `payload` text NOT NULL,
          `delivery` text NOT NULL,
          `enqueued_seq` integer NOT NULL,
          `time_created` integer NOT NULL,
          CONSTRAINT `fk_session_inbox_session_id_session_v2_id_fk` FOREIGN KEY (`session_id`) REFERENCES `session_v2`(`id`) ON DELETE CASCADE
        );
CREATE TABLE "session_message" (
          `id` text PRIMARY KEY,
          `session_id` text NOT NULL,
          `type` text NOT NULL,
          `seq` integer NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `data` text NOT NULL,
          CONSTRAINT `fk_session_message_session_id_session_v2_id_fk` FOREIGN KEY (`session_id`) REFERENCES `session_v2`(`id`) ON DELETE CASCADE
        );
INSERT INTO "session_message" VALUES('msg_2adc3227a0013V3BqHFcpbdYzH','ses_d523cdddbffe1kFvNnyCsH5Mug','user',0,1798211576442,1798211578768,'{"text":"Start in one","time":{"created":1798211576442}}');
INSERT INTO "session_message" VALUES('msg_2adc32760001dJgRcbmiiN9y0J','ses_d523cdddbffe1kFvNnyCsH5Mug','assistant',1,1798211577696,1798211578659,'{"agent":"build","model":{"providerID":"stub","id":"m1","variant":"default"},"content":[{"type":"text","text":"Started."}],"snapshot":{"start":"831f213b14856ae6d1c9e4999ee78a9887c1652a","end":"831f213b14856ae6d1c9e4999ee78a9887c1652a"},"finish":"stop","cost":0,"tokens":{"input":100,"output":20,"reasoning":0,"cache":{"read":0,"write":0}},"time":{"created":1798211577696,"completed":1798211578659}}');
INSERT INTO "session_message" VALUES('msg_2adc32b47001xwOXe6TuWR8YII','ses_d523cdddbffe1kFvNnyCsH5Mug','user',2,1798211578695,1798211583038,'{"text":"Run the slow checks in one","time":{"created":1798211578695}}');
INSERT INTO "session_message" VALUES('msg_2adc32b7f001wTh2b1PfD8rWkZ','ses_d523cdddbffe1kFvNnyCsH5Mug','assistant',3,1798211578751,1798211582963,'{"agent":"build","model":{"providerID":"stub","id":"m1","variant":"default"},"content":[{"type":"tool","id":"call_7a959575","name":"bash","state":{"status":"completed","input":{"command":"sleep 4"},"content":[{"type":"text","text":"(no output)"}],"metadata":{"output":"(no output)","exit":0,"truncated":false}},"time":{"created":1798211578819,"completed":1798211582912}}],"snapshot":{"start":"831f213b14856ae6d1c9e4999ee78a9887c1652a","end":"831f213b14856ae6d1c9e4999ee78a9887c1652a"},"finish":"tool-calls","cost":0,"tokens":{"input":100,"output":20,"reasoning":0,"cache":{"read":0,"write":0}},"time":{"created":1798211578751,"completed":1798211582963}}');
INSERT INTO "session_message" VALUES('msg_2adc335830011AhRA3BGoQygyS','ses_d523cdddbffe1kFvNnyCsH5Mug','user',4,1798211581315,1798211583095,'{"text":"and lint too, in one","time":{"created":1798211581315}}');
INSERT INTO "session_message" VALUES('msg_2adc33bf8001N1ePwSoH0k4ara','ses_d523cdddbffe1kFvNnyCsH5Mug','assistant',5,1798211582968,1798211583078,'{"agent":"build","model":{"providerID":"stub","id":"m1","variant":"default"},"content":[{"type":"text","text":"Checked and linted in one."}],"snapshot":{"start":"831f213b14856ae6d1c9e4999ee78a9887c1652a","end":"831f213b14856ae6d1c9e4999ee78a9887c1652a"},"finish":"stop","cost":0,"tokens":{"input":100,"output":20,"reasoning":0,"cache":{"read":0,"write":0}},"time":{"created":1798211582968,"completed":1798211583078}}');
INSERT INTO "session_message" VALUES('msg_2adc33c87001holqL6gu2ZSyOR','ses_d523cdddbffe1kFvNnyCsH5Mug','user',6,1798211583111,1798211583404,'{"text":"Ask me about the store","time":{"created":1798211583111}}');
INSERT INTO "session_message" VALUES('msg_2adc33c93001rYXkTHAsNQ7k7r','ses_d523cdddbffe1kFvNnyCsH5Mug','assistant',7,1798211583123,1798211583289,'{"agent":"build","model":{"providerID":"stub","id":"m1","variant":"default"},"content":[{"type":"tool","id":"call_93550da1","name":"question","state":{"status":"completed","input":{"questions":[{"question":"Which store?","header":"Store","options":[{"label":"Postgres","description":"a"},{"label":"SQLite","description":"b"}]}]},"content":[{"type":"text","text":"User has answered your questions: \"Which store?\"=\"Postgres\". You can now continue with the user''s answers in mind."}],"metadata":{"answers":[["Postgres"]],"truncated":false}},"time":{"created":1798211583187,"completed":1798211583247}}],"snapshot":{"start":"831f213b14856ae6d1c9e4999ee78a9887c1652a","end":"831f213b14856ae6d1c9e4999ee78a9887c1652a"},"finish":"tool-calls","cost":0,"tokens":{"input":100,"output":20,"reasoning":0,"cache":{"read":0,"write":0}},"time":{"created":1798211583123,"completed":1798211583289}}');
INSERT INTO "session_message" VALUES('msg_2adc33d3b001nJ0mp6k56TTRYd','ses_d523cdddbffe1kFvNnyCsH5Mug','assistant',8,1798211583291,1798211583386,'{"agent":"build","model":{"providerID":"stub","id":"m1","variant":"default"},"content":[{"type":"text","text":"Postgres it is."}],"snapshot":{"start":"831f213b14856ae6d1c9e4999ee78a9887c1652a","end":"831f213b14856ae6d1c9e4999ee78a9887c1652a"},"finish":"stop","cost":0,"tokens":{"input":100,"output":20,"reasoning":0,"cache":{"read":0,"write":0}},"time":{"created":1798211583291,"completed":1798211583386}}');
INSERT INTO "session_message" VALUES('msg_2adc33d3b0011iVR3p9oHIjhOM','ses_d523cdddbffe1kFvNnyCsH5Mug','system',9,1798211583291,1798211583386,'{"text":"The available tools have changed.\n\nThe `bash` tool is now `shell` and must be called by that name.","time":{"created":1798211583291}}');
INSERT INTO "session_message" VALUES('msg_2adc35406001d0Z0eoEiy68PJZ','ses_d523cdddbffe1kFvNnyCsH5Mug','user',13,1798211590203,1798211590204,'{"time":{"created":1798211590203},"text":"Run the slow checks in two"}');
INSERT INTO "session_message" VALUES('msg_2adc35856001WqWcX6l7qqMorQ','ses_d523cdddbffe1kFvNnyCsH5Mug','assistant',14,1798211590246,1798211594375,'{"time":{"created":1798211590246,"streamed":1798211590328,"completed":1798211594372},"agent":"build","model":{"id":"m1","providerID":"stub","variant":"default"},"content":[{"type":"tool","id":"call_cee7abd1","name":"shell","executed":false,"state":{"status":"completed","input":{"command":"sleep 4"},"content":[{"type":"text","text":"(no output)"}],"metadata":{"status":"completed","truncated":false,"exit":0}},"time":{"created":1798211590314,"ran":1798211590324,"completed":1798211594355}}],"snapshot":{"start":"831f213b14856ae6d1c9e4999ee78a9887c1652a","end":"831f213b14856ae6d1c9e4999ee78a9887c1652a","files":[]},"finish":"tool-calls","rawFinish":"tool_calls","cost":0,"tokens":{"input":100,"output":20,"reasoning":0,"cache":{"read":0,"write":0}}}');
INSERT INTO "session_message" VALUES('msg_2adc3624c001qQ0Kv5zjiO51YM','ses_d523cdddbffe1kFvNnyCsH5Mug','user',22,1798211594385,1798211594386,'{"time":{"created":1798211594385},"text":"and lint too, in two"}');
INSERT INTO "session_message" VALUES('msg_2adc3689a0016nXUaKYVTHO3Rq','ses_d523cdddbffe1kFvNnyCsH5Mug','assistant',23,1798211594402,1798211594464,'{"time":{"created":1798211594402,"streamed":1798211594434,"completed":1798211594462},"agent":"build","model":{"id":"m1","providerID":"stub","variant":"default"},"content":[{"type":"text","text":"Checked and linted in two."}],"snapshot":{"start":"831f213b14856ae6d1c9e4999ee78a9887c1652a","end":"831f213b14856ae6d1c9e4999ee78a9887c1652a","files":[]},"finish":"stop","rawFinish":"stop","cost":0,"tokens":{"input":100,"output":20,"reasoning":0,"cache":{"read":0,"write":0}}}');
INSERT INTO "session_message" VALUES('msg_2adc368e70012fezxtnxW08uGn','ses_d523cdddbffe1kFvNnyCsH5Mug','idle',28,1798211594471,1798211594473,'{"time":{"created":1798211594471},"outcome":"succeeded"}');
INSERT INTO "session_message" VALUES('msg_2adc368f1001PoOxzizFkGE7Yn','ses_d523cdddbffe1kFvNnyCsH5Mug','user',31,1798211594499,1798211594500,'{"time":{"created":1798211594499},"text":"Ask me again"}');
INSERT INTO "session_message" VALUES('msg_2adc3690a0019G25IX3HnqN0Qa','ses_d523cdddbffe1kFvNnyCsH5Mug','assistant',32,1798211594517,1798211594624,'{"time":{"created":1798211594517,"streamed":1798211594555,"completed":1798211594622},"agent":"build","model":{"id":"m1","providerID":"stub","variant":"default"},"content":[{"type":"tool","id":"call_e7817c90","name":"question","executed":false,"state":{"status":"completed","input":{"questions":[{"question":"Which store?","header":"Store","options":[{"label":"Postgres","description":"a"},{"label":"SQLite","description":"b"}]}]},"content":[{"type":"text","text":"User has answered your questions: \"Which store?\"=\"SQLite\". You can now continue with the user''s answers in mind."}],"metadata":{"answers":[["SQLite"]],"truncated":false}},"time":{"created":1798211594544,"ran":1798211594552,"completed":1798211594601}}],"snapshot":{"start":"831f213b14856ae6d1c9e4999ee78a9887c1652a","end":"831f213b14856ae6d1c9e4999ee78a9887c1652a","files":[]},"finish":"tool-calls","rawFinish":"tool_calls","cost":0,"tokens":{"input":100,"output":20,"reasoning":0,"cache":{"read":0,"write":0}}}');
INSERT INTO "session_message" VALUES('msg_2adc3698e001vewqUwSn1bsC8C','ses_d523cdddbffe1kFvNnyCsH5Mug','assistant',39,1798211594644,1798211594703,'{"time":{"created":1798211594644,"streamed":1798211594682,"completed":1798211594700},"agent":"build","model":{"id":"m1","providerID":"stub","variant":"default"},"content":[{"type":"text","text":"SQLite it is."}],"snapshot":{"start":"831f213b14856ae6d1c9e4999ee78a9887c1652a","end":"831f213b14856ae6d1c9e4999ee78a9887c1652a","files":[]},"finish":"stop","rawFinish":"stop","cost":0,"tokens":{"input":100,"output":20,"reasoning":0,"cache":{"read":0,"write":0}}}');
INSERT INTO "session_message" VALUES('msg_2adc369d4001YrUiu3o5wIw1pX','ses_d523cdddbffe1kFvNnyCsH5Mug','idle',44,1798211594708,1798211594710,'{"time":{"created":1798211594708},"outcome":"succeeded"}');
INSERT INTO "session_message" VALUES('msg_2adc369de0012UPvG41cl9v002_0','ses_d523c9622ffeuIEabjYZ8jGL7E','user',0,1798211576442,1798211578768,'{"text":"Start in one","time":{"created":1798211576442}}');
INSERT INTO "session_message" VALUES('msg_2adc369de0012UPvG41cl9v002_1','ses_d523c9622ffeuIEabjYZ8jGL7E','assistant',1,1798211577696,1798211578659,'{"agent":"build","model":{"providerID":"stub","id":"m1","variant":"default"},"content":[{"type":"text","text":"Started."}],"snapshot":{"start":"831f213b14856ae6d1c9e4999ee78a9887c1652a","end":"831f213b14856ae6d1c9e4999ee78a9887c1652a"},"finish":"stop","cost":0,"tokens":{"input":100,"output":20,"reasoning":0,"cache":{"read":0,"write":0}},"time":{"created":1798211577696,"completed":1798211578659}}');
INSERT INTO "session_message" VALUES('msg_2adc369de0012UPvG41cl9v002_2','ses_d523c9622ffeuIEabjYZ8jGL7E','user',2,1798211578695,1798211583038,'{"text":"Run the slow checks in one","time":{"created":1798211578695}}');
INSERT INTO "session_message" VALUES('msg_2adc369de0012UPvG41cl9v002_3','ses_d523c9622ffeuIEabjYZ8jGL7E','assistant',3,1798211578751,1798211582963,'{"agent":"build","model":{"providerID":"stub","id":"m1","variant":"default"},"content":[{"type":"tool","id":"call_7a959575","name":"bash","state":{"status":"completed","input":{"command":"sleep 4"},"content":[{"type":"text","text":"(no output)"}],"metadata":{"output":"(no output)","exit":0,"truncated":false}},"time":{"created":1798211578819,"completed":1798211582912}}],"snapshot":{"start":"831f213b14856ae6d1c9e4999ee78a9887c1652a","end":"831f213b14856ae6d1c9e4999ee78a9887c1652a"},"finish":"tool-calls","cost":0,"tokens":{"input":100,"output":20,"reasoning":0,"cache":{"read":0,"write":0}},"time":{"created":1798211578751,"completed":1798211582963}}');
INSERT INTO "session_message" VALUES('msg_2adc369de0012UPvG41cl9v002_4','ses_d523c9622ffeuIEabjYZ8jGL7E','user',4,1798211581315,1798211583095,'{"text":"and lint too, in one","time":{"created":1798211581315}}');
INSERT INTO "session_message" VALUES('msg_2adc369de0012UPvG41cl9v002_5','ses_d523c9622ffeuIEabjYZ8jGL7E','assistant',5,1798211582968,1798211583078,'{"agent":"build","model":{"providerID":"stub","id":"m1","variant":"default"},"content":[{"type":"text","text":"Checked and linted in one."}],"snapshot":{"start":"831f213b14856ae6d1c9e4999ee78a9887c1652a","end":"831f213b14856ae6d1c9e4999ee78a9887c1652a"},"finish":"stop","cost":0,"tokens":{"input":100,"output":20,"reasoning":0,"cache":{"read":0,"write":0}},"time":{"created":1798211582968,"completed":1798211583078}}');
INSERT INTO "session_message" VALUES('msg_2adc369de0012UPvG41cl9v002_6','ses_d523c9622ffeuIEabjYZ8jGL7E','user',6,1798211583111,1798211583404,'{"text":"Ask me about the store","time":{"created":1798211583111}}');
INSERT INTO "session_message" VALUES('msg_2adc369de0012UPvG41cl9v002_7','ses_d523c9622ffeuIEabjYZ8jGL7E','assistant',7,1798211583123,1798211583289,'{"agent":"build","model":{"providerID":"stub","id":"m1","variant":"default"},"content":[{"type":"tool","id":"call_93550da1","name":"question","state":{"status":"completed","input":{"questions":[{"question":"Which store?","header":"Store","options":[{"label":"Postgres","description":"a"},{"label":"SQLite","description":"b"}]}]},"content":[{"type":"text","text":"User has answered your questions: \"Which store?\"=\"Postgres\". You can now continue with the user''s answers in mind."}],"metadata":{"answers":[["Postgres"]],"truncated":false}},"time":{"created":1798211583187,"completed":1798211583247}}],"snapshot":{"start":"831f213b14856ae6d1c9e4999ee78a9887c1652a","end":"831f213b14856ae6d1c9e4999ee78a9887c1652a"},"finish":"tool-calls","cost":0,"tokens":{"input":100,"output":20,"reasoning":0,"cache":{"read":0,"write":0}},"time":{"created":1798211583123,"completed":1798211583289}}');
INSERT INTO "session_message" VALUES('msg_2adc369de0012UPvG41cl9v002_8','ses_d523c9622ffeuIEabjYZ8jGL7E','assistant',8,1798211583291,1798211583386,'{"agent":"build","model":{"providerID":"stub","id":"m1","variant":"default"},"content":[{"type":"text","text":"Postgres it is."}],"snapshot":{"start":"831f213b14856ae6d1c9e4999ee78a9887c1652a","end":"831f213b14856ae6d1c9e4999ee78a9887c1652a"},"finish":"stop","cost":0,"tokens":{"input":100,"output":20,"reasoning":0,"cache":{"read":0,"write":0}},"time":{"created":1798211583291,"completed":1798211583386}}');
INSERT INTO "session_message" VALUES('msg_2adc369de0012UPvG41cl9v002_9','ses_d523c9622ffeuIEabjYZ8jGL7E','system',9,1798211583291,1798211583386,'{"text":"The available tools have changed.\n\nThe `bash` tool is now `shell` and must be called by that name.","time":{"created":1798211583291}}');
INSERT INTO "session_message" VALUES('msg_2adc369de0012UPvG41cl9v002_13','ses_d523c9622ffeuIEabjYZ8jGL7E','user',13,1798211590203,1798211590204,'{"time":{"created":1798211590203},"text":"Run the slow checks in two"}');
INSERT INTO "session_message" VALUES('msg_2adc369de0012UPvG41cl9v002_14','ses_d523c9622ffeuIEabjYZ8jGL7E','assistant',14,1798211590246,1798211594375,'{"time":{"created":1798211590246,"streamed":1798211590328,"completed":1798211594372},"agent":"build","model":{"id":"m1","providerID":"stub","variant":"default"},"content":[{"type":"tool","id":"call_cee7abd1","name":"shell","executed":false,"state":{"status":"completed","input":{"command":"sleep 4"},"content":[{"type":"text","text":"(no output)"}],"metadata":{"status":"completed","truncated":false,"exit":0}},"time":{"created":1798211590314,"ran":1798211590324,"completed":1798211594355}}],"snapshot":{"start":"831f213b14856ae6d1c9e4999ee78a9887c1652a","end":"831f213b14856ae6d1c9e4999ee78a9887c1652a","files":[]},"finish":"tool-calls","rawFinish":"tool_calls","cost":0,"tokens":{"input":100,"output":20,"reasoning":0,"cache":{"read":0,"write":0}}}');
INSERT INTO "session_message" VALUES('msg_2adc369de0012UPvG41cl9v002_22','ses_d523c9622ffeuIEabjYZ8jGL7E','user',22,1798211594385,1798211594386,'{"time":{"created":1798211594385},"text":"and lint too, in two"}');
INSERT INTO "session_message" VALUES('msg_2adc369de0012UPvG41cl9v002_23','ses_d523c9622ffeuIEabjYZ8jGL7E','assistant',23,1798211594402,1798211594464,'{"time":{"created":1798211594402,"streamed":1798211594434,"completed":1798211594462},"agent":"build","model":{"id":"m1","providerID":"stub","variant":"default"},"content":[{"type":"text","text":"Checked and linted in two."}],"snapshot":{"start":"831f213b14856ae6d1c9e4999ee78a9887c1652a","end":"831f213b14856ae6d1c9e4999ee78a9887c1652a","files":[]},"finish":"stop","rawFinish":"stop","cost":0,"tokens":{"input":100,"output":20,"reasoning":0,"cache":{"read":0,"write":0}}}');
INSERT INTO "session_message" VALUES('msg_2adc369de0012UPvG41cl9v002_28','ses_d523c9622ffeuIEabjYZ8jGL7E','idle',28,1798211594471,1798211594473,'{"time":{"created":1798211594471},"outcome":"succeeded"}');
INSERT INTO "session_message" VALUES('msg_2adc369de0012UPvG41cl9v002_31','ses_d523c9622ffeuIEabjYZ8jGL7E','user',31,1798211594499,1798211594500,'{"time":{"created":1798211594499},"text":"Ask me again"}');
INSERT INTO "session_message" VALUES('msg_2adc369de0012UPvG41cl9v002_32','ses_d523c9622ffeuIEabjYZ8jGL7E','assistant',32,1798211594517,1798211594624,'{"time":{"created":1798211594517,"streamed":1798211594555,"completed":1798211594622},"agent":"build","model":{"id":"m1","providerID":"stub","variant":"default"},"content":[{"type":"tool","id":"call_e7817c90","name":"question","executed":false,"state":{"status":"completed","input":{"questions":[{"question":"Which store?","header":"Store","options":[{"label":"Postgres","description":"a"},{"label":"SQLite","description":"b"}]}]},"content":[{"type":"text","text":"User has answered your questions: \"Which store?\"=\"SQLite\". You can now continue with the user''s answers in mind."}],"metadata":{"answers":[["SQLite"]],"truncated":false}},"time":{"created":1798211594544,"ran":1798211594552,"completed":1798211594601}}],"snapshot":{"start":"831f213b14856ae6d1c9e4999ee78a9887c1652a","end":"831f213b14856ae6d1c9e4999ee78a9887c1652a","files":[]},"finish":"tool-calls","rawFinish":"tool_calls","cost":0,"tokens":{"input":100,"output":20,"reasoning":0,"cache":{"read":0,"write":0}}}');
INSERT INTO "session_message" VALUES('msg_2adc369de0012UPvG41cl9v002_39','ses_d523c9622ffeuIEabjYZ8jGL7E','assistant',39,1798211594644,1798211594703,'{"time":{"created":1798211594644,"streamed":1798211594682,"completed":1798211594700},"agent":"build","model":{"id":"m1","providerID":"stub","variant":"default"},"content":[{"type":"text","text":"SQLite it is."}],"snapshot":{"start":"831f213b14856ae6d1c9e4999ee78a9887c1652a","end":"831f213b14856ae6d1c9e4999ee78a9887c1652a","files":[]},"finish":"stop","rawFinish":"stop","cost":0,"tokens":{"input":100,"output":20,"reasoning":0,"cache":{"read":0,"write":0}}}');
INSERT INTO "session_message" VALUES('msg_2adc369de0012UPvG41cl9v002_44','ses_d523c9622ffeuIEabjYZ8jGL7E','idle',44,1798211594708,1798211594710,'{"time":{"created":1798211594708},"outcome":"succeeded"}');
INSERT INTO "session_message" VALUES('msg_2adc369ec001av4hi7RQ5HPfoT','ses_d523c9622ffeuIEabjYZ8jGL7E','user',47,1798211594743,1798211594744,'{"time":{"created":1798211594743},"text":"A fork of a migrated session"}');
INSERT INTO "session_message" VALUES('msg_2adc369ff001RtGHFG50Sn0dkh','ses_d523c9622ffeuIEabjYZ8jGL7E','assistant',48,1798211594762,1798211594805,'{"time":{"created":1798211594762,"streamed":1798211594790,"completed":1798211594801},"agent":"build","model":{"id":"m1","providerID":"stub","variant":"default"},"content":[{"type":"text","text":"Forked."}],"snapshot":{"start":"831f213b14856ae6d1c9e4999ee78a9887c1652a","end":"831f213b14856ae6d1c9e4999ee78a9887c1652a","files":[]},"finish":"stop","rawFinish":"stop","cost":0,"tokens":{"input":100,"output":20,"reasoning":0,"cache":{"read":0,"write":0}}}');
INSERT INTO "session_message" VALUES('msg_2adc36a45001hcOnE4ZPt5BlHx','ses_d523c9622ffeuIEabjYZ8jGL7E','idle',53,1798211594821,1798211594822,'{"time":{"created":1798211594821},"outcome":"succeeded"}');
INSERT INTO "session_message" VALUES('msg_2adc36a58001LosQdszjEGCH3E','ses_d523c95b4ffeHHtPdWM0xKI2dl','synthetic',5,1798211594850,1798211594850,'{"metadata":{"source":"goal","goalID":"0ca8ff40-0988-4fb9-8209-c262a94d0f61"},"time":{"created":1798211594850},"text":"[vendor prompt removed]\n\n<untrusted_objective>\nKeep p99 &lt; 5 ms\n</untrusted_objective>\n\n[vendor prompt removed]","description":"Goal: Keep p99 < 5 ms"}');
INSERT INTO "session_message" VALUES('msg_2adc36a67001t2o336qR7HsOCc','ses_d523c95b4ffeHHtPdWM0xKI2dl','assistant',6,1798211594859,1798211594915,'{"time":{"created":1798211594859,"streamed":1798211594896,"completed":1798211594912},"agent":"build","model":{"id":"m1","providerID":"stub"},"content":[{"type":"text","text":"Goal met."}],"snapshot":{"start":"831f213b14856ae6d1c9e4999ee78a9887c1652a","end":"831f213b14856ae6d1c9e4999ee78a9887c1652a","files":[]},"finish":"stop","rawFinish":"stop","cost":0,"tokens":{"input":100,"output":20,"reasoning":0,"cache":{"read":0,"write":0}}}');
INSERT INTO "session_message" VALUES('msg_2adc36abc0013MxcBBpC3KpFB8','ses_d523c95b4ffeHHtPdWM0xKI2dl','idle',11,1798211594940,1798211594941,'{"time":{"created":1798211594940},"outcome":"succeeded"}');
CREATE TABLE `session_part` (
          `message_id` text NOT NULL,
          `session_id` text NOT NULL,
          `ordinal` integer NOT NULL,
          `type` text NOT NULL,
          `call_id` text,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `data` text NOT NULL,
          CONSTRAINT `session_part_pk` PRIMARY KEY(`message_id`, `ordinal`),
          CONSTRAINT `fk_session_part_message_id_session_message_id_fk` FOREIGN KEY (`message_id`) REFERENCES `session_message`(`id`) ON DELETE CASCADE,
          CONSTRAINT `fk_session_part_session_id_session_v2_id_fk` FOREIGN KEY (`session_id`) REFERENCES `session_v2`(`id`) ON DELETE CASCADE
        );
CREATE TABLE `session_share` (
          `session_id` text PRIMARY KEY,
          `id` text NOT NULL,
          `secret` text NOT NULL,
          `url` text NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          CONSTRAINT `fk_session_share_session_id_session_id_fk` FOREIGN KEY (`session_id`) REFERENCES `session`(`id`) ON DELETE CASCADE
        );
CREATE TABLE `session_v2` (
          `id` text PRIMARY KEY,
          `project_id` text NOT NULL,
          `workspace_id` text,
          `parent_id` text,
          `fork_session_id` text,
          `fork_boundary` text,
          `slug` text NOT NULL,
          `directory` text NOT NULL,
          `path` text,
          `title` text,
          `version` text NOT NULL,
          `share_url` text,
          `summary_additions` integer,
          `summary_deletions` integer,
          `summary_files` integer,
          `summary_diffs` text,
          `metadata` text,
          `cost` real DEFAULT 0 NOT NULL,
          `tokens_input` integer DEFAULT 0 NOT NULL,
          `tokens_output` integer DEFAULT 0 NOT NULL,
          `tokens_reasoning` integer DEFAULT 0 NOT NULL,
          `tokens_cache_read` integer DEFAULT 0 NOT NULL,
          `tokens_cache_write` integer DEFAULT 0 NOT NULL,
          `revert` text,
          `permission` text,
          `agent` text,
          `model` text,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `time_compacting` integer,
          `time_archived` integer,
          `time_suspended` integer, `resume_attempts` integer DEFAULT 0 NOT NULL, `time_idle` integer, `time_viewed` integer, `idle_outcome` text, `time_busy` integer,
          CONSTRAINT `fk_session_v2_project_id_project_id_fk` FOREIGN KEY (`project_id`) REFERENCES `project`(`id`) ON DELETE CASCADE
        );
INSERT INTO "session_v2" VALUES('ses_d523cdddbffe1kFvNnyCsH5Mug','07a7a50254bbe845d5937994b229ff5453c4dfb0',NULL,NULL,NULL,NULL,'happy-pixel','/home/dev/app','','STUB_TITLE','1.19.5',NULL,0,0,0,NULL,NULL,0.0,900,180,0,0,0,NULL,NULL,'build','{"id":"m1","providerID":"stub","variant":"default"}',1798211576357,1798211594700,NULL,NULL,NULL,0,1798211594708,NULL,'succeeded',1798211594490);
INSERT INTO "session_v2" VALUES('ses_d523c9622ffeuIEabjYZ8jGL7E','07a7a50254bbe845d5937994b229ff5453c4dfb0',NULL,NULL,'ses_d523cdddbffe1kFvNnyCsH5Mug','{"type":"through","messageID":"msg_2adc369d4001YrUiu3o5wIw1pX"}','clever-circuit','/home/dev/app','','STUB_TITLE (fork #1)','1.19.5',NULL,NULL,NULL,NULL,NULL,NULL,0.0,100,20,0,0,0,NULL,NULL,'build','{"id":"m1","providerID":"stub","variant":"default"}',1798211594718,1798211594801,NULL,NULL,NULL,0,1798211594821,NULL,'succeeded',1798211594736);
INSERT INTO "session_v2" VALUES('ses_d523c95b4ffeHHtPdWM0xKI2dl','07a7a50254bbe845d5937994b229ff5453c4dfb0',NULL,NULL,NULL,NULL,'neon-tiger','/home/dev/app','','Keep p99 < 5 ms','2.2.5',NULL,NULL,NULL,NULL,NULL,NULL,0.0,100,20,0,0,0,NULL,NULL,NULL,NULL,1798211594830,1798211594912,NULL,NULL,NULL,0,1798211594940,NULL,'succeeded',1798211594843);
CREATE TABLE `todo` (
          `session_id` text NOT NULL,
          `content` text NOT NULL,
          `status` text NOT NULL,
          `priority` text NOT NULL,
          `position` integer NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          CONSTRAINT `todo_pk` PRIMARY KEY(`session_id`, `position`),
          CONSTRAINT `fk_todo_session_id_session_id_fk` FOREIGN KEY (`session_id`) REFERENCES `session`(`id`) ON DELETE CASCADE
        );
CREATE TABLE "workspace" (
          `id` text PRIMARY KEY,
          `provider` text NOT NULL,
          `binding` text,
          `created_at` integer NOT NULL,
          `last_used_at` integer NOT NULL
        );
CREATE TABLE `worktree` (
          `project_id` text NOT NULL,
          `directory` text NOT NULL,
          `strategy` text,
          `time_created` integer NOT NULL,
          CONSTRAINT `worktree_pk` PRIMARY KEY(`project_id`, `directory`),
          CONSTRAINT `fk_worktree_project_id_project_id_fk` FOREIGN KEY (`project_id`) REFERENCES `project`(`id`) ON DELETE CASCADE
        );
INSERT INTO "worktree" VALUES('07a7a50254bbe845d5937994b229ff5453c4dfb0','/home/dev/app',NULL,1798211576301);
CREATE UNIQUE INDEX `event_aggregate_seq_idx` ON `event` (`aggregate_id`,`seq`);
CREATE INDEX `event_aggregate_type_seq_idx` ON `event` (`aggregate_id`,`type`,`seq`);
CREATE UNIQUE INDEX `permission_project_action_resource_idx` ON `permission` (`project_id`,`action`,`resource`);
CREATE INDEX `message_session_time_created_id_idx` ON `message` (`session_id`,`time_created`,`id`);
CREATE INDEX `part_message_id_id_idx` ON `part` (`message_id`,`id`);
CREATE INDEX `part_session_idx` ON `part` (`session_id`);
CREATE INDEX `session_project_idx` ON `session` (`project_id`);
CREATE INDEX `session_workspace_idx` ON `session` (`workspace_id`);
CREATE INDEX `session_parent_idx` ON `session` (`parent_id`);
CREATE INDEX `todo_session_idx` ON `todo` (`session_id`);
CREATE UNIQUE INDEX `session_message_session_seq_idx` ON `session_message` (`session_id`,`seq`);
CREATE INDEX `session_message_session_type_seq_idx` ON `session_message` (`session_id`,`type`,`seq`);
CREATE INDEX `session_message_session_time_created_id_idx` ON `session_message` (`session_id`,`time_created`,`id`);
CREATE INDEX `session_message_time_created_idx` ON `session_message` (`time_created`);
CREATE INDEX `session_v2_project_idx` ON `session_v2` (`project_id`);
CREATE INDEX `session_v2_workspace_idx` ON `session_v2` (`workspace_id`);
CREATE INDEX `session_v2_parent_idx` ON `session_v2` (`parent_id`);
CREATE INDEX `session_v2_time_suspended_idx` ON `session_v2` (`time_suspended`) WHERE "session_v2"."time_suspended" is not null;
CREATE INDEX `session_inbox_session_delivery_seq_idx` ON `session_inbox` (`session_id`,`delivery`,`enqueued_seq`);
CREATE UNIQUE INDEX `session_inbox_session_enqueued_seq_idx` ON `session_inbox` (`session_id`,`enqueued_seq`);
CREATE INDEX `blob_ref_hash_idx` ON `blob_ref` (`hash`);
CREATE INDEX `blob_ref_session_seq_idx` ON `blob_ref` (`session_id`,`seq`);
CREATE INDEX `schedule_session_idx` ON `schedule` (`session_id`);
CREATE INDEX `schedule_due_idx` ON `schedule` (`next_due_at`) WHERE "schedule"."status" = 'active' and "schedule"."next_due_at" is not null;
CREATE INDEX `session_part_session_message_idx` ON `session_part` (`session_id`,`message_id`,`ordinal`);
CREATE INDEX `job_session_idx` ON `job` (`session_id`);
CREATE INDEX `job_child_session_idx` ON `job` (`child_session_id`);
CREATE INDEX `job_id_idx` ON `job` (`id`);
COMMIT;
