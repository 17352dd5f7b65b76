//! Every kind of rewrite, as a snapshot, and its exact undoing.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use terret_core::edit::{Change, EditErrorKind, Entry, Format, Traces};
use terret_core::{HookCommand, Shell};

fn entry(format: Format, name: &str, program: &str) -> Change {
    let args = ["mcp".to_owned(), "--base".to_owned(), format!("/bases/{name}")];
    let fields = json!({"command": program, "args": args});
    let (parent, fields) = match format {
        Format::Toml => ("mcp_servers", fields),
        Format::Yaml => ("extensions", fields),
        Format::YamlList => ("insert", json!({ "id": name, "config": fields })),
        _ => ("mcpServers", fields),
    };
    Change::Entry(Entry::new(format, &[parent, name], fields, &args))
}

fn toml() -> Change {
    entry(Format::Toml, "terret", "/bin/terret")
}

fn strict_json() -> Change {
    entry(Format::Json, "terret", "/bin/terret")
}

fn block(name: &str) -> Change {
    Change::Block { name: name.into(), text: "Recall first.\n".into() }
}

fn visible(text: &str) -> String {
    text.replace('\r', "␍").replace('\t', "␉").replace('\u{feff}', "‹BOM›") + "∎"
}

/// Applies the change to each text, checks that this is stable and reversible, and shows the results.
fn rewrites(change: &Change, cases: &[(&str, &str)]) -> String {
    let show = |(name, before): &(&str, &str)| {
        let mut traces = Traces::default();
        let after = change.apply(before, &mut traces).expect(name);
        assert_eq!(change.apply(&after, &mut traces).expect(name), after, "{name}: applied twice");
        assert_eq!(&change.remove(&after, &mut traces).expect(name), before, "{name}: removed");
        format!("──── {name}\n{}\n", visible(&after))
    };
    cases.iter().map(show).collect()
}

#[test]
fn toml_rewrites() {
    insta::assert_snapshot!(rewrites(
        &toml(),
        &[
            ("empty", ""),
            ("comments and order", "# mine\nz = 1 # last\n\n[b]\n  y = 'x'\n[a]\n# the end\n"),
            ("no final newline", "model = \"o3\""),
            ("BOM and CRLF", "\u{feff}model = \"o3\"\r\n\r\n[tui]\r\nx = 1\r\n"),
            ("other servers", "[\"mcp_servers\".a]\ncommand = \"a\"\n\n[tui]\n"),
            ("explicit parent", "[mcp_servers]\na = { command = \"a\" }\n"),
            ("dotted keys", "mcp_servers.a.command = \"a\"\nmodel = \"o3\"\nmcp_servers.a.args = []\n"),
            ("inline parent", "mcp_servers = { a = { command = \"a\" } } # all of them\r\n"),
            ("inline parent with dotted keys", "mcp_servers = {a.command = \"a\"}\n"),
            ("empty inline parent", "mcp_servers = {}\n"),
            ("our header in a string", "note = '''\n[mcp_servers.terret]\n'''\n"),
        ]
    ));
}

#[test]
fn json_rewrites() {
    insta::assert_snapshot!(rewrites(
        &strict_json(),
        &[
            ("empty", ""),
            ("blank", "\n"),
            ("empty object", "{ }\n"),
            (
                "order and numbers",
                "{\n  \"z\": 1.0,\n  \"a\": 1e400,\n  \"big\": 12345678901234567890123\n\n}"
            ),
            (
                "tabs, BOM and CRLF",
                "\u{feff}{\r\n\t\"mcpServers\": {\r\n\t\t\"a\": {}\r\n\t},\r\n\t\"b\": 1\r\n}\r\n"
            ),
            ("empty parent", "{\n    \"mcpServers\": {},\n    \"b\": 1\n}\n"),
            ("minified", "{\"a\":1,\"mcpServers\":{\"a\":{}}}"),
            ("one line", "{ \"a\": 1 }"),
            ("half an emoji", "{\n  \"history\": \"cut \\ud83d\"\n}"),
            ("a project's own servers", "{\n  \"projects\": {\"/p\": {\"mcpServers\": {\"terret\": 1}}}\n}"),
        ]
    ));
}

#[test]
fn rewrites_of_json_with_comments() {
    insta::assert_snapshot!(rewrites(
        &entry(Format::Jsonc, "terret", "/bin/terret"),
        &[
            ("comments alone", "// mine {}\n"),
            ("a comment without a line end", "// mine"),
            ("a comment after the last member", "// top\n{\n  \"a\": \"http://x\" // about a\n}\n"),
            ("trailing commas", "{\r\n\t\"mcpServers\": {\r\n\t\t\"a\": [1,], // a, }\r\n\t},\r\n}"),
            ("a server commented out", "{\n  \"mcpServers\": {\n    // \"terret\": {}\n  }\n}"),
            ("one line, then a comment", "{ \"a\": 1 /* , */ // b\n}"),
        ]
    ));
}

#[test]
fn yaml_rewrites() {
    insta::assert_snapshot!(rewrites(
        &entry(Format::Yaml, "terret", "/bin/terret"),
        &[
            ("empty", ""),
            ("comments alone", "# mine\n"),
            ("empty root", "{}\n"),
            ("no parent", "\u{feff}---\r\nmodel: 'é' # m\r\nnote: |\r\n  # text\r\n\r\n# the end\r\n"),
            (
                "other members",
                "extensions:\n    a:\n        args:\n        - x # x\n\n    # b: off\nmodel: o3"
            ),
            ("empty parent", "extensions: {} # none\nmodel: o3\n"),
            ("parent without a value", "extensions:\nmodel: o3\n"),
            ("flow parent", "extensions: { a: {b: 1} }\n"),
            ("anchors", "base: &base {on: true}\nextensions:\n  a: *base\n"),
        ]
    ));
}

#[test]
fn yaml_list_rewrites() {
    insta::assert_snapshot!(rewrites(
        &entry(Format::YamlList, "terret", "/bin/terret"),
        &[
            ("empty", ""),
            ("empty list", "# patches\n[]\n"),
            ("other patches", "- insert:\n    - id: a\n      cwd: !!js process.cwd()\n# the end\n"),
        ]
    ));
}

#[test]
fn odd_layouts_come_back_whole() {
    for (format, before) in [
        (Format::Jsonc, "{ // a bare carriage return\r}"),
        (Format::Yaml, "{a}"),
        (Format::Yaml, "extensions:\n  a:\n    args:\n      -\n"),
        (Format::Yaml, "extensions:\n  a:\n    args:\n    - x\n    - # none\nmodel: o3\n"),
        (Format::YamlList, "- a:\n    - \n"),
        (Format::Yaml, "{a: 1, [0]}\n"),
    ] {
        rewrites(&entry(format, "terret", "/t"), &[(before, before)]);
    }
}

#[test]
fn yaml_that_the_harness_wrote_anew_is_still_known() {
    let rewritten = "extensions:\n  terret:\n    args:\n    - mcp\n    - --base\n    - /bases/terret\n    command: /old\n    envs: {}\nmodel: o3\n";
    let (change, traces) = (entry(Format::Yaml, "terret", "/new"), &mut Traces::default());
    assert_eq!(change.apply(rewritten, traces).unwrap(), rewritten.replace("/old", "\"/new\""));
    assert_eq!(change.remove(rewritten, traces).unwrap(), "extensions: {}\nmodel: o3\n");

    let shared = "- insert:\n  - id: theirs\n  - id: terret\n    config: {args: [mcp, --base, /bases/terret], cwd: /x}\n";
    let change = entry(Format::YamlList, "terret", "/new");
    assert!(change.apply(shared, traces).unwrap().contains("      cwd: \"/x\"\n      command: \"/new\""));
    assert_eq!(change.remove(shared, traces).unwrap(), "- insert:\n  - id: theirs\n");
}

#[test]
fn a_default_yields_to_the_user_and_a_dropped_field_goes() {
    let args = ["mcp".to_owned()];
    for format in [Format::Json, Format::Toml, Format::Yaml] {
        let with = |fields| {
            Change::Entry(Entry::new(format, &["s", "terret"], fields, &args).with_defaults(&["on"]))
        };
        let (old, traces) =
            (with(json!({ "args": args, "on": true, "gone": 1, "tuned": 2 })), &mut Traces::default());
        let text = old.apply("", traces).unwrap().replace("true", "false").replace('2', "3");
        let new = with(json!({ "args": args, "on": true }));
        let text = new.apply(&new.retire(&old, &text, traces).unwrap(), traces).unwrap();
        assert_eq!(
            format.parse(&text).unwrap()["s"]["terret"],
            json!({ "args": args, "on": false, "tuned": 3 })
        );
    }
}

#[test]
fn block_rewrites() {
    insta::assert_snapshot!(rewrites(
        &block("terret"),
        &[
            ("empty", ""),
            ("BOM alone", "\u{feff}"),
            ("plain", "# Mine\n\nBe brief.\n"),
            ("no final newline", "Be brief."),
            ("CRLF and blank lines", "Be brief.\r\n\r\n"),
            ("CR alone", "Be brief.\r"),
            ("a marker in prose", "terret starts at `<!-- terret:begin -->`.\n"),
        ]
    ));
}

#[test]
fn an_update_changes_our_fields_and_keeps_the_users() {
    let updated = |format, before: &str| {
        visible(
            &entry(format, "terret", r"C:\Ana O'Neil\terret.exe")
                .apply(before, &mut Traces::default())
                .unwrap(),
        )
    };
    let args = r#"["mcp", "--base", "/bases/terret"]"#;
    insta::assert_snapshot!(
        [
            updated(
                Format::Toml,
                &format!("[mcp_servers.terret]\ncommand = '/old' # why\nargs = {args}\nenabled = false\n")
            ),
            updated(
                Format::Toml,
                &format!(
                    "[mcp_servers.terret]\r\nargs = {args} # a\r\n[mcp_servers.terret.env]\r\nA = '1'\r\n"
                )
            ),
            updated(Format::Toml, &format!("mcp_servers = {{ terret = {{ args = {args} }} }}")),
            updated(
                Format::Json,
                &format!(
                    r#"{{"mcpServers": {{"terret": {{"command": "/old", "args": {args}, "env": {{}}}}}}}}"#
                )
            ),
        ]
        .join("\n────\n")
    );
}

#[test]
fn removal_keeps_comments_and_takes_what_the_harness_added_to_our_table() {
    let text = "a = 1\n\n# about terret\n[mcp_servers.terret] # header\ncommand = '/t'\n# inside\n\
                args = [\n  'mcp', '--base', '/bases/terret',\n] # args\n\n[tui]\nx = 1\n\n\
                [mcp_servers.terret.tools.get]\napproval_mode = 'approve'\n\n[[mcp_servers.terret.list]]\nb = 1\n";
    let removed = toml().remove(text, &mut Traces::default()).unwrap();
    assert_eq!(removed, "a = 1\n\n# about terret\n# header\n# inside\n# args\n\n[tui]\nx = 1\n");
}

#[test]
fn refusals_name_the_line_and_quote_nothing() {
    use EditErrorKind::{BrokenMarkers, Foreign, Syntax};
    let skill = Change::Document { text: "ours".into() };
    let cases = [
        (toml(), "key = 'SECRET'\n[features\n", Syntax, 2),
        (toml(), "\nkey = SECRET\n", Syntax, 2),
        (toml(), "\n\nmcp_servers = 'SECRET'\n", Syntax, 3),
        (toml(), "a = 1\n[mcp_servers.terret]\ncommand = 'SECRET'\n", Foreign, 2),
        (toml(), "[mcp_servers.terret]\nargs = ['mcp', '--base', '/bases/other']\n", Foreign, 1),
        (strict_json(), "{\n// SECRET\n}", Syntax, 2),
        (strict_json(), "{\n\"a\": \"SECRET\",\n}", Syntax, 3),
        (strict_json(), "[]", Syntax, 1),
        (strict_json(), "{\n\"mcpServers\": null}", Syntax, 2),
        (strict_json(), "{\"mcpServers\": {},\n\"mcpServers\": {}}", Syntax, 2),
        (strict_json(), "{\"mcpServers\": {\n\n\"terret\": \"SECRET\"}}", Foreign, 3),
        (entry(Format::JsonWithComments, "terret", "/t"), "{ // c\n\"a\": \"SECRET\",\n}", Syntax, 3),
        (entry(Format::Jsonc, "terret", "/t"), "{\n,}", Syntax, 2),
        (entry(Format::Jsonc, "terret", "/t"), "{\n/* SECRET\n}", Syntax, 2),
        (entry(Format::Yaml, "terret", "/t"), "a: 1\nb: SECRET: c\n", Syntax, 2),
        (entry(Format::Yaml, "terret", "/t"), "a: 1\nextensions: [SECRET]\n", Syntax, 2),
        (entry(Format::Yaml, "terret", "/t"), "a: 1\n---\nb: SECRET\n", Syntax, 2),
        (entry(Format::Yaml, "terret", "/t"), "extensions:\n  terret:\n    cmd: SECRET\n", Foreign, 2),
        (entry(Format::Yaml, "terret", "/t"), "a: 1\nb: SECRET\rc: 1", Syntax, 2),
        (entry(Format::YamlList, "terret", "/t"), "a: SECRET\n", Syntax, 1),
        (block("terret"), "SECRET\n<!-- terret:begin -->\n", BrokenMarkers, 2),
        (block("terret"), "<!-- terret:end -->\n<!-- terret:begin -->\n", BrokenMarkers, 1),
        (block("terret"), &"<!-- terret:begin -->\n<!-- terret:end -->\n".repeat(2), BrokenMarkers, 3),
        (skill, "SECRET\n", Foreign, 1),
    ];
    for (change, text, kind, line) in cases {
        let error = change.apply(text, &mut Traces::default()).unwrap_err();
        assert_eq!((error.kind, error.line), (kind, line), "{text}");
        assert!(!error.to_string().contains("SECRET"), "{error}");
    }
}

#[test]
fn someone_elses_entry_is_not_removed() {
    let text = "[mcp_servers.terret]\ncommand = 'theirs'\n";
    assert_eq!(toml().remove(text, &mut Traces::default()).unwrap(), text);
}

#[test]
fn own_lines_hold_nothing_of_the_users() {
    let text = r#"{"key":"SECRET","mcpServers":{"terret":{"command":"/t","env":{"K":"SECRET"},"args":["mcp","--base","/bases/terret"]}}}"#;
    let lines = strict_json().own_lines(text).unwrap();
    assert!(lines.contains("\"/t\"") && !lines.contains("SECRET"), "{lines}");
}

#[test]
fn a_document_is_refreshed_until_the_user_edits_it() {
    let (old, new) = (Change::Document { text: "old\n".into() }, Change::Document { text: "new\n".into() });
    let traces = &mut Traces::default();
    let written = old.apply("", traces).unwrap();
    assert!(new.apply(&written.replace('\n', "\r\n"), traces).unwrap().starts_with("new\n"));
    assert_eq!(new.remove(&written, traces).unwrap(), "");

    let edited = format!("{written}My own note.\n");
    assert!(new.is_edited_by_user(&edited));
    assert_eq!(new.apply(&edited, traces).unwrap(), edited);
    assert_eq!(new.remove(&edited, traces).unwrap(), edited);
}

/// Joins lines the ways that editors save them.
fn saved(lines: impl Strategy<Value = Vec<String>>) -> impl Strategy<Value = String> {
    (lines, any::<[bool; 3]>()).prop_map(|(lines, [bom, crlf, final_newline])| {
        let text = lines.join("\n") + if final_newline { "\n" } else { "" };
        format!(
            "{}{}",
            if bom { "\u{feff}" } else { "" },
            if crlf { text.replace('\n', "\r\n") } else { text }
        )
    })
}

fn some_of(lines: &'static [&'static str]) -> impl Strategy<Value = Vec<String>> {
    let lines: Vec<String> = lines.iter().map(|&line| line.to_owned()).collect();
    let count = lines.len();
    prop::sample::subsequence(lines, 0..=count).prop_shuffle()
}

fn toml_configs() -> impl Strategy<Value = String> {
    let top = some_of(&[
        "",
        "",
        "  ",
        "# café",
        "model='o3' # m",
        "\ta.b = 1_0",
        "s = \"\"\"\n[x]\n\"\"\"",
        "l = [\n 1, # one\n]",
    ]);
    let servers = prop::sample::select(vec![
        "",
        "mcp_servers = {}",
        "mcp_servers = { }",
        "mcp_servers = { a = { command = 'a' } }",
        "mcp_servers={a.command='a',b={}} # c",
        "mcp_servers = {\n  a = {}, # c\n}",
        "mcp_servers.a.command = 'a'",
        "[mcp_servers]",
        "[ mcp_servers . 'a' ]\ncommand = 'a'\n[mcp_servers.a.env]\nK = 'v'",
    ]);
    let tables =
        some_of(&["", "# t", "[tui]\nx = true", "[[hooks.Stop]]", "[projects.\"/a b\"]\n  t = 'trusted'"]);
    saved(
        (top, servers, tables)
            .prop_map(|(top, servers, tables)| [top, vec![servers.to_owned()], tables].concat()),
    )
}

fn json_configs() -> impl Strategy<Value = String> {
    let members = some_of(&[
        r#""n":1.50"#,
        r#""s" : "\ud83d \u00e9 é}""#,
        "\"o\": {\n\"mcpServers\": {}}",
        r#""l": [ ]"#,
    ]);
    let servers = prop::option::of(prop::sample::select(vec![
        "{}",
        "{ }",
        "{\n\n}",
        r#"{"a":{}}"#,
        "{\n\t\"a\": 1,\n\t\"b\": 2\n}",
    ]));
    let space = || prop::sample::select(vec!["", " ", "\n", "\n  ", "\n\t", "\n\n    "]);
    saved((members, servers, any::<prop::sample::Index>(), space(), space()).prop_map(
        |(mut members, servers, at, lead, tail)| {
            if let Some(servers) = servers {
                members.insert(at.index(members.len() + 1), format!("\"mcpServers\": {servers}"));
            }
            vec![format!("{{{lead}{}{tail}}}", members.join(&format!(",{lead}")))]
        },
    ))
}

/// Configs whose every gap may hold a comment.
fn commented_configs() -> impl Strategy<Value = String> {
    let gap = prop::sample::select(vec!["", " ", "\n  ", " // c, }\n", "/* \"x\": 1, */", "\n// d\n\n"]);
    let tokens = prop::sample::select(vec![
        "{ }",
        r#"{ "a" : "//" }"#,
        r#"{ "a" : [ 1 , ] , }"#,
        r#"{ "mcpServers" : { } , "b" : 1 }"#,
        r#"{ "mcpServers" : { "a" : { } , } , }"#,
        r#"{ "mcpServers" : { "a" : 1 } }"#,
    ]);
    saved((tokens, prop::collection::vec(gap, 14)).prop_map(|(tokens, gaps)| {
        vec![tokens.split(' ').zip(gaps).flat_map(|(token, gap)| [gap, token]).collect()]
    }))
}

fn yaml_configs() -> impl Strategy<Value = String> {
    let others =
        some_of(&["", "# café", "é: 'o3' # m", "n:", "l:\n- 1\n- [2]", "s: |\n  a\n  # b", "q: \"a\n  b\""]);
    let parent = prop::sample::select(vec![
        "",
        "extensions:",
        "extensions: ~ # c",
        "extensions: {}",
        "extensions: {a: 1,\n  b: {}}",
        "\"extensions\" :\n   a:\n     b: >\n       c",
        "extensions:\n  # c\n  a:",
    ]);
    saved((others, parent, any::<prop::sample::Index>()).prop_map(|(mut lines, parent, at)| {
        lines.insert(at.index(lines.len() + 1), parent.to_owned());
        lines
    }))
}

fn hooks(base: &str, shell: Shell) -> Change {
    let mut command = HookCommand::default();
    (command.program, command.harness, command.base) = ("/it's/terret".into(), "quill".into(), base.into());
    Change::Hooks(command.groups(Format::Jsonc, &["Stop", "SessionStart"], shell, |_| 10))
}

fn hook_configs() -> impl Strategy<Value = String> {
    let lists = prop::sample::select(vec![
        "[]",
        "[\n  ]",
        "[ // none yet\n]",
        r#"[{"hooks":[]}]"#,
        r#"[ {"hooks":[{"command":"a"}]}, 7 ]"#,
        "[\n    {\"hooks\": [{\"command\": \"terret hook quill Stop\"}]}, // mine\n  ]",
        "[{\"command\": \"a\"} /* , */\n]",
    ]);
    (lists, any::<bool>()).prop_map(|(list, is_minified)| {
        if is_minified {
            format!(r#"{{"hooks":{{"Stop":{list}}}}}"#)
        } else {
            format!("{{\n  \"hooks\": {{\n    \"Stop\": {list}\n  }}\n}}\n")
        }
    })
}

fn cases() -> impl Strategy<Value = (String, [Change; 2])> {
    let pair = |format| {
        [entry(format, "terret", "/opt/my $apps/\"terret\""), entry(format, "terret-work", r"C:\t.exe")]
    };
    let markdown = saved(some_of(&[
        "",
        "",
        " ",
        "# Rules",
        "- be brief  ",
        "old Mac line\r",
        "<!-- mine -->",
        "```\ncode\n```",
    ]));
    prop_oneof![
        toml_configs().prop_map(move |text| (text, pair(Format::Toml))),
        json_configs().prop_map(move |text| (text, pair(Format::Json))),
        commented_configs().prop_map(move |text| (text, pair(Format::Jsonc))),
        yaml_configs().prop_map(move |text| (text, pair(Format::Yaml))),
        saved(some_of(&["", "# c", "- id: a", "- insert:\n  - id: b # c"]))
            .prop_map(move |text| (text, pair(Format::YamlList))),
        prop_oneof![commented_configs(), hook_configs()].prop_map(|text| (
            text,
            [hooks("/a b", Shell::PosixNeverFailing), hooks("/a b c", Shell::PowerShell)]
        )),
        markdown.prop_map(|text| (text, [block("terret"), block("terret-work")])),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn two_bases_leave_in_either_order_without_a_trace((before, changes) in cases(), first_out in 0..2usize) {
        let traces = &mut Traces::default();
        let mut text = before.clone();
        for change in &changes {
            text = change.apply(&text, traces)?;
            prop_assert!(!change.own_lines(&text)?.is_empty());
        }
        for change in &changes {
            prop_assert_eq!(&change.apply(&text, traces)?, &text);
        }
        text = changes[first_out].remove(&text, traces)?;
        prop_assert!(!changes[1 - first_out].own_lines(&text)?.is_empty());
        prop_assert_eq!(changes[1 - first_out].remove(&text, traces)?, before);
    }
}
