use bstr::BString;
use proptest::prelude::*;

use super::invocation::Invocation;
use crate::backend::invoked_as::InvokedAs;
use crate::base::Os;
use crate::base::quoting::Dialect;
use crate::clang::summary::Phase;
use crate::fatbin::bitcode;
use crate::hip::version::Version;
use crate::testing::fake_machine::FakeMachine;
use crate::testing::tree::Node;
use crate::testing::{plan, property_config, words};

fn read(machine: &FakeMachine, line: &str) -> Invocation {
    Invocation::read(machine, InvokedAs::Hipcc, &words(line)).unwrap()
}

fn texts(call: &Invocation) -> Vec<BString> {
    call.args
        .iter()
        .flat_map(|arg| &arg.words)
        .map(|word| word.text.clone())
        .collect()
}

#[test]
fn phases_and_inputs() {
    for (line, phase, inputs) in [
        ("a.o", Phase::Link, 1),
        ("-lm", Phase::Link, 0),
        ("a.o -Xlinker -c", Phase::Link, 1),
        (
            "-c a.c -MT m.cpp -MF x.hip -include y.cpp --include z.cpp",
            Phase::Compile,
            1,
        ),
        (
            "--compile a.c -sectalign a b c -Xarch_gfx900 d",
            Phase::Compile,
            1,
        ),
        ("-c --preprocess a.c", Phase::Preprocess, 1),
        ("--user-dependencies -E a.c", Phase::Dependencies, 1),
        ("-x c - -S", Phase::Compile, 1),
        ("--genco k.cpp", Phase::Compile, 1),
        ("-x c++-header a.h", Phase::Compile, 1),
        ("-- -c", Phase::Link, 1),
        ("-v ''", Phase::Query, 0),
        ("a.c --print-file-name include", Phase::Query, 1),
        ("--version a.c", Phase::Query, 1),
    ] {
        let call = read(&FakeMachine::new(Os::Linux), line);
        assert_eq!((call.phase(), call.inputs.len()), (phase, inputs), "{line}");
    }
}

#[test]
fn response_files_read_the_same_however_they_were_saved() {
    let plain = "-c 'a b.cpp'\n-DX=\\\"é\\\"\n@inner\n";
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{plain}")
            .encode_utf16()
            .flat_map(to_bytes)
            .collect()
    };
    for content in [
        plain.into(),
        plain.replace('\n', "\r\n").into(),
        plain.replace('\n', "\n\n \n").into(),
        format!("\u{feff}{plain}").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ] {
        let mut machine = FakeMachine::new(Os::Linux).and("file inner = -O1 @absent");
        machine.insert("/sub/outer", Node::File(content));
        assert_eq!(
            texts(&read(&machine, "@sub/outer")),
            ["-c", "a b.cpp", "-DX=\"é\"", "-O1", "@absent"]
        );
    }
}

#[test]
fn the_quoting_flag_chooses_the_dialect() {
    let machine = FakeMachine::new(Os::Windows).and(r#"in C:;; file r = -IC:\a\b "" 'x y'"#);
    assert_eq!(texts(&read(&machine, "@r")), ["-IC:ab", "x y"]);
    assert_eq!(
        texts(&read(&machine, "@r --rsp-quoting=windows"))[..4],
        [r"-IC:\a\b", "", "'x", "y'"]
    );
}

fn awkward_word() -> impl Strategy<Value = Vec<u8>> {
    prop::collection::vec(
        prop::sample::select(&b"ab \t\r\n\\\"'#$%\xff\xc3"[..]),
        0..8,
    )
}

/// Options that hipcc passes on, each with its values.
fn forwarded_argument() -> impl Strategy<Value = Vec<Vec<u8>>> {
    let fixed = [
        "-c",
        "-E",
        "-g",
        "-O1",
        "-fgpu-rdc",
        "-nogpulib",
        "--no-such-option",
        "-xc++",
        "-xnone",
        "-r",
        "-",
    ];
    let joined = ["-DX", "-Ix", "-Wl,", "-fno-such", "x"];
    let separate = [
        "-o",
        "-MT",
        "-Xlinker",
        "-include",
        "-Xclang",
        "-Xarch_host",
    ];
    let suffix = prop::sample::select(vec!["", ".c", ".cpp", ".hip", ".o", ".a"]);
    let value = prop_oneof![
        awkward_word(),
        Just(b"--genco".to_vec()),
        Just(b"--offload-arch=a,b".to_vec())
    ];
    prop_oneof![
        prop::sample::select(fixed.to_vec()).prop_map(|it| vec![it.into()]),
        (
            prop::sample::select(joined.to_vec()),
            awkward_word(),
            suffix
        )
            .prop_map(|(start, middle, end)| vec![
                [start.as_bytes(), &middle, end.as_bytes()].concat()
            ]),
        (prop::sample::select(separate.to_vec()), value)
            .prop_map(|(option, value)| vec![option.into(), value]),
    ]
}

fn any_argument() -> impl Strategy<Value = Vec<u8>> {
    let starts = "- -- @ -x -Xarch_ -Xarch_device --offload-arch= --offload-arch=gfx --offload-arch=gfxé --hip-path= \
                  --no-offload-arch= --sysroot= --hip-version= -mcode-object-version= -parallel-jobs= k.hip --genco -l";
    let start = prop::sample::select(starts.split(' ').collect::<Vec<_>>());
    let end = prop_oneof![
        Just(Vec::new()),
        awkward_word(),
        prop::collection::vec(any::<u8>(), 0..6)
    ];
    (start, end).prop_map(|(start, end)| [start.as_bytes(), &end].concat())
}

thread_local! {
    static MIXED: FakeMachine = FakeMachine::with("debian-12").and("env HIP_CLANG_PATH = /usr/lib/llvm-22/bin");
}

proptest! {
    #![proptest_config(property_config())]

    #[test]
    fn quoting_then_splitting_is_the_identity(all in prop::collection::vec(awkward_word(), 0..6)) {
        for dialect in [Dialect::Gnu, Dialect::Windows] {
            let expressible: Vec<_> = all.iter().filter(|word| dialect == Dialect::Windows || !word.is_empty()).cloned().collect();
            let text = bstr::join("\n", expressible.iter().map(|word| dialect.quote(word)));
            prop_assert_eq!(dialect.split(&text).collect::<Vec<_>>(), expressible);
        }
    }

    #[test]
    fn user_arguments_reach_clang_unchanged_and_in_order(arguments in prop::collection::vec(forwarded_argument(), 0..10)) {
        let typed: Vec<BString> = arguments.concat().into_iter().map(BString::from).collect();
        let command = MIXED.with(|machine| plan(machine, InvokedAs::Hipcc, &typed)).unwrap().arguments.compact();
        let mut rest = &command[..];
        for argument in &arguments {
            let position = rest.windows(argument.len()).position(|window| window == &argument[..]);
            prop_assert!(position.is_some(), "{argument:?} is not in {command:?}");
            rest = &rest[position.unwrap() + argument.len()..];
        }
    }

    #[test]
    fn any_command_gives_a_plan_or_a_message(typed in prop::collection::vec(any_argument(), 0..8)) {
        let typed: Vec<BString> = typed.into_iter().map(BString::from).collect();
        match MIXED.with(|machine| plan(machine, InvokedAs::Hipcc, &typed)) {
            Ok(plan) => prop_assert_eq!(&plan.command()[0], "/usr/lib/llvm-22/bin/clang++"),
            Err(error) => prop_assert!(!error.message.is_empty()),
        }
    }

    #[test]
    fn noise_is_no_version(noise in prop::collection::vec(any::<u8>(), 0..64)) {
        prop_assert_eq!(Version::parse_file(&noise), None);
        prop_assert_eq!(bitcode::llvm_major(&[b"BC\xC0\xDE\x35\x14\0\0\x05\0\0\0", &noise[..]].concat()), None);
    }
}
