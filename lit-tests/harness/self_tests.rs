//! Tests of the harness itself: each tool and helper must fail when it should.

use serde_json::json;

use crate::suite::Test;
use crate::test_file::TestFile;
use crate::{Outcome, checker, json, lit, sandbox};

pub fn tests() -> Vec<Test> {
    vec![
        Test::new("harness/checker", checker_verdicts),
        Test::new("harness/json", json_queries),
        Test::new("harness/test-files", test_file_verdicts),
        Test::new("harness/helpers", helper_verdicts),
    ]
}

/// Success, or a part of the error.
type Verdict = Result<(), &'static str>;

fn expect<T>(case: &str, outcome: Outcome<T>, verdict: Verdict) -> Outcome {
    match (outcome.map(drop), verdict) {
        (Ok(()), Ok(())) => Ok(()),
        (Err(message), Err(part)) if message.contains(part) => Ok(()),
        (outcome, _) => Err(format!("{case}\nexpected {verdict:?}, got {outcome:?}")),
    }
}

fn words(line: &str) -> Vec<String> {
    line.split_whitespace().map(String::from).collect()
}

/// The lines of a test file, the arguments of `check`, and its verdict on `CHECKED_TEXT`.
#[rustfmt::skip]
const CHECKS: &[(&str, &str, Verdict)] = &[
    ("CHECK: one\nCHECK: four", "", Ok(())),
    ("CHECK: four\nCHECK: one", "", Err("not found: line 2")),
    ("CHECK: one\nCHECK: one", "", Err("not found: line 2")),
    ("CHECK: o.e", "", Err("not found")),
    ("CHECK: five\nOTHER: one", "OTHER", Ok(())),
    ("CHECK: one\nCHECK-NEXT: three", "", Ok(())),
    ("CHECK: one\nCHECK-NEXT: two", "", Err("not found")),
    ("CHECK: one\nCHECK-NEXT: four", "", Err("not found")),
    ("CHECK: one\nCHECK-SAME: two", "", Ok(())),
    ("CHECK: one\nCHECK-SAME: three", "", Err("not found")),
    ("CHECK: one\nCHECK-NOT: four\nCHECK: three", "", Ok(())),
    ("CHECK: one\nCHECK-NOT: two\nCHECK: three", "", Err("forbidden")),
    ("CHECK-NOT: one\nCHECK: two", "", Err("forbidden")),
    ("CHECK: one\nCHECK-NOT: four", "", Err("forbidden")),
    ("CHECK: two", "--implicit-check-not=two", Ok(())),
    ("CHECK: two\nCHECK: three", "--implicit-check-not=four", Err("forbidden")),
    ("CHECK: {{^}}one t{{wo|en}}{{$}}", "", Ok(())),
    ("CHECK: one\nCHECK: {{^}} two", "", Err("not found")),
    ("CHECK: one{{.*}}three", "", Err("not found")),
    ("CHECK: [[[WORD]]]", "-DWORD=three", Ok(())),
    ("CHECK: [[WORD]]", "-DWORD=t.o", Err("not found")),
    ("CHECK: [[LETTER:\\w]]ne\nCHECK: f[[LETTER]]ur", "", Ok(())),
    ("CHECK: o[[LETTER:\\w]]e\nCHECK: f[[LETTER]]ur", "", Err("not found: line 2")),
    ("CHECK: [[LETTER:o]]ne two\nCHECK-NOT: [[LETTER]]", "", Err("forbidden")),
    ("CHECK: one two", "--match-full-lines", Ok(())),
    ("CHECK: one", "--match-full-lines", Err("not found")),
    ("CHECK: one  two", "--strict-whitespace", Ok(())),
    ("CHECK: one two", "--strict-whitespace", Err("not found")),
    // `check` must refuse unimplemented features, and checks that could not fail.
    ("CHECK: one\nCHECK-DAG: two", "", Err("are implemented")),
    ("CHECK: one\nCHECK-COUNT-2: t", "", Err("are implemented")),
    ("CHECK: [[LETTER:o]]ne tw[[LETTER]]", "", Err("has no value")),
    ("CHECK: one[[WORD]]", "-DWORD=", Err("has no value")),
    ("CHECK: {{one", "", Err("not closed")),
    ("CHECK: one", "--allow-empty", Err("unknown option")),
    ("CHECK:", "", Err("is empty")),
    ("CHECK: one", "OTHER", Err("what must be there")),
    ("CHECK-NOT: five", "", Err("what must be there")),
    ("CHECK-NEXT: three", "", Err("follows no match")),
];
const CHECKED_TEXT: &str = "one  two\r\n[three]\nfour\n";

fn checker_verdicts() -> Outcome {
    for &(test, arguments, verdict) in CHECKS {
        let outcome = checker::check(test, &words(arguments), CHECKED_TEXT);
        expect(test, outcome, verdict)?;
    }
    let on_nothing = checker::check("CHECK: {{.*}}", &[], "\n");
    expect("empty input", on_nothing, Err("the input is empty"))
}

fn json_queries() -> Outcome {
    let document = json!({"ok": true, "none": [], "list": [{"name": "a b"}, {"name": "c"}]});
    let query = |paths: &str| json::query(&document, &words(paths));
    assert_eq!(query("ok none list.1")?, r#"true [] {"name":"c"}"#);
    assert_eq!(query("list.*.name")?, "a b c");
    assert_eq!(query("list.0.*")?, "a b");
    for path in ["okay", "list.2", "list.*.size", "none.*", "ok.*"] {
        expect(path, query(path), Err("json: no"))?;
    }
    Ok(())
}

#[rustfmt::skip]
const TEST_FILES: &[(&str, Verdict)] = &[
    ("A comment; with a colon: here.\nRUN: a 2>&1 | check\nCHECK: b\nCHECK-NOT: c", Ok(())),
    ("RUN: a \\\nRUN: | check TWO-WORDS -DX=1\nTWO-WORDS-NEXT: b", Ok(())),
    (r#"RUN: a 'b; $(c)' "d; 'e' && \$(f)" \;"#, Ok(())),
    ("RUN: a; b", Err("line 1: do not chain")),
    ("RUN: a \\\nRUN: b; c", Err("line 1: do not chain")),
    (r#"RUN: a "it's"; b"#, Err("do not chain")),
    ("RUN: a && b", Err("do not chain")),
    ("RUN: a || true", Err("do not chain")),
    (r#"RUN: a "$(b)""#, Err("goes unnoticed")),
    ("RUN: a() (b)", Err("define functions")),
    ("RUN: a &", Err("background")),
    ("RUN: ! a", Err("any failure")),
    ("RUN: a \\", Err("continues")),
    ("RUN: a\nCHECK: b", Err("line 2: no RUN line has `check CHECK`")),
    ("RUN: a | check ONE\nONE: b\nTWO: c", Err("`check TWO`")),
    ("RUN: a | check\nCHECK: b\nCHECK-NXET: c", Err("`check CHECK-NXET`")),
    ("RUN: echo check ONE\nONE: b", Err("`check ONE`")),
    ("REQUIRES: cmaek\nRUN: a", Err("not a tool")),
    ("Only a comment.", Err("no RUN line")),
];

fn test_file_verdicts() -> Outcome {
    for &(text, verdict) in TEST_FILES {
        expect(text, TestFile::parse(text), verdict)?;
    }
    Ok(())
}

/// Each of these RUN lines must end its test, though a line that succeeds follows it.
const FAILING_COMMANDS: &[&str] = &[
    "false",
    "false | cat",
    "echo $UNSET",
    "exits 1 true",
    "exits 2 false",
    "silent echo a",
    "silent echo",
    "silent false",
    "echo a | equals b",
    "true | equals ''",
    "echo a | exactly a",
    "same_text /dev/null /dev/null",
    "is_empty_dir missing",
    "is_empty_dir ..",
    "is_absent .",
    "is_absent missing/file",
    "echo {} | json a",
    "echo a | check",
];

fn helper_verdicts() -> Outcome {
    let dir = sandbox::project().join("lit-tests/harness");
    for command in FAILING_COMMANDS {
        let text = format!("RUN: {command}\nRUN: true");
        let outcome = lit::run(&TestFile::parse(&text)?, &dir, &text);
        expect(command, outcome, Err("--- line 1"))?;
    }
    Ok(())
}
