PRAGMA foreign_keys = OFF;
CREATE TABLE `part` (
  `id` text PRIMARY KEY,
  `message_id` text NOT NULL,
  `session_id` text NOT NULL,
  `time_created` integer NOT NULL,
  `time_updated` integer NOT NULL,
  `data` text NOT NULL,
  CONSTRAINT `fk_part_message_id_message_id_fk` FOREIGN KEY (`message_id`) REFERENCES `message`(`id`) ON DELETE CASCADE
);
CREATE TABLE `session_message` (
  `id` text PRIMARY KEY,
  `session_id` text NOT NULL,
  `type` text NOT NULL,
  `seq` integer NOT NULL,
  `time_created` integer NOT NULL,
  `time_updated` integer NOT NULL,
  `data` text NOT NULL,
  CONSTRAINT `fk_session_message_session_id_session_id_fk` FOREIGN KEY (`session_id`) REFERENCES `session`(`id`) ON DELETE CASCADE
);
INSERT INTO part VALUES ('prt_2af4cabac001q1EjNp6zjpg5Zn', 'msg_2af4cab94001iiUFbH1eXAFgEO', 'ses_d50b35565ffeY9wDHvMnjtqmnj', 1798237367227, 1798237367231, '{"type":"text","text":"hi"}');
INSERT INTO part VALUES ('prt_2af4cd2c9001eEgYw38F5jgjNn', 'msg_2af4cbe84001nyV20rQCIMElRN', 'ses_d50b35565ffeY9wDHvMnjtqmnj', 1798237377225, 1798237377463, '{"type":"tool","tool":"demo_say_hi","callID":"toolu_46224a0121b243b3b89c244a","state":{"status":"completed","input":{"text":"x"},"output":"hi","metadata":{"truncated":false},"title":"","time":{"start":1798237377318,"end":1798237377457}}}');
INSERT INTO part VALUES ('prt_2af4cd340001PVAhzCknahlnl3', 'msg_2af4cbe84001nyV20rQCIMElRN', 'ses_d50b35565ffeY9wDHvMnjtqmnj', 1798237377347, 1798237377493, '{"type":"tool","tool":"my_notes_v2_say_hi","callID":"toolu_87163538998e4a5699d242ee","state":{"status":"completed","input":{"text":"x"},"output":"hi","metadata":{"truncated":false},"title":"","time":{"start":1798237377392,"end":1798237377489}}}');
INSERT INTO part VALUES ('prt_2af4cd6b8001bgY7LFQ3FsavMy', 'msg_2af4cd56f001S4PK957kW3XxgO', 'ses_d50b35565ffeY9wDHvMnjtqmnj', 1798237378232, 1798237378259, '{"type":"text","text":"done","time":{"start":1798237378232,"end":1798237378252}}');
INSERT INTO part VALUES ('prt_2af4ceffc001GlCtzx401DVMnJ', 'msg_2af4cefea001v7mbmOoGDdUUOd', 'ses_d50b31086ffeXvGHqZq5IMhcTA', 1798237384700, 1798237384704, '{"type":"text","text":"hi"}');
INSERT INTO part VALUES ('prt_2af4cf034001iTV1BeN75jz9rh', 'msg_2af4cf00a001TWXFBMLTiuJaVo', 'ses_d50b31086ffeXvGHqZq5IMhcTA', 1798237384757, 1798237384758, '{"type":"tool","tool":"demo_say_hi","callID":"toolu_46224a0121b243b3b89c244a","state":{"status":"completed","input":{"text":"x"},"output":"hi","metadata":{"truncated":false},"title":"","time":{"start":1798237377318,"end":1798237377457}}}');
INSERT INTO part VALUES ('prt_2af4cf0370011R5i2uldYB7gWS', 'msg_2af4cf00a001TWXFBMLTiuJaVo', 'ses_d50b31086ffeXvGHqZq5IMhcTA', 1798237384759, 1798237384791, '{"type":"tool","tool":"my_notes_v2_say_hi","callID":"toolu_87163538998e4a5699d242ee","state":{"status":"completed","input":{"text":"x"},"output":"hi","metadata":{"truncated":false},"title":"","time":{"start":1798237377392,"end":1798237377489}}}');
INSERT INTO part VALUES ('prt_2af4cf1110012A63Jguqfy3yYk', 'msg_2af4cf0fc001rc3H25nEc4U8P9', 'ses_d50b31086ffeXvGHqZq5IMhcTA', 1798237384977, 1798237384978, '{"type":"text","text":"done","time":{"start":1798237378232,"end":1798237378252}}');
INSERT INTO part VALUES ('prt_2af4cf1ca001evB0VM9bWzmUXw', 'msg_2af4cf1b2001OY7ej5AB3xYMcp', 'ses_d50b31086ffeXvGHqZq5IMhcTA', 1798237385193, 1798237385194, '{"type":"text","text":"hi"}');
INSERT INTO part VALUES ('prt_2af4d1809001udD4xuF230Nb05', 'msg_2af4d070d001M2peksQZcvOuof', 'ses_d50b31086ffeXvGHqZq5IMhcTA', 1798237394954, 1798237395136, '{"type":"tool","tool":"demo_say_hi","callID":"toolu_41427d8389ed4fb1aa1b7155","state":{"status":"completed","input":{"text":"x"},"output":"hi","metadata":{"truncated":false},"title":"","time":{"start":1798237394984,"end":1798237395122}}}');
INSERT INTO part VALUES ('prt_2af4d183f0015BfqBQTQdVURe1', 'msg_2af4d070d001M2peksQZcvOuof', 'ses_d50b31086ffeXvGHqZq5IMhcTA', 1798237395007, 1798237395096, '{"type":"tool","tool":"my_notes_v2_say_hi","callID":"toolu_e273cd4628fa45bfa48d94d6","state":{"status":"completed","input":{"text":"x"},"output":"hi","metadata":{"truncated":false},"title":"","time":{"start":1798237395036,"end":1798237395092}}}');
INSERT INTO part VALUES ('prt_2af4d1acd001mdOn5KIjbJ8Er6', 'msg_2af4d19cf001nSfhe4ORJlaRPN', 'ses_d50b31086ffeXvGHqZq5IMhcTA', 1798237395661, 1798237395680, '{"type":"text","text":"done","time":{"start":1798237395661,"end":1798237395673}}');
