//! Checks the direction of every import. Tests may import anything, and are left out; their helpers are not.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use regex::{Match, Regex};
use walkdir::WalkDir;

use super::project::{project_file, project_path};

/// Each layer, and those that it builds on. It may also use what they build on.
const LAYERS: &[(&str, &[&str])] = &[
    ("base", &[]),
    ("machine", &["base"]),
    ("cmdline", &["machine"]),
    ("gpu", &["machine"]),
    ("fatbin", &["gpu"]),
    ("process", &["machine"]),
    ("cache", &["machine"]),
    ("clang", &["cmdline", "gpu"]),
    ("hip", &["machine"]),
    ("plan", &["clang"]),
    ("backend", &["plan", "hip", "fatbin"]),
    ("farm", &["process", "cache"]),
    ("run", &["plan", "farm", "fatbin"]),
    ("fast", &["run"]),
    ("tools", &["backend", "fast"]),
    ("cli", &["tools"]),
    ("testing", &["cli"]),
];

/// Above the layers, or for tests alone.
const NOT_LAYERS: [&str; 5] = ["lib.rs", "internals.rs", "bin", "main.rs", "tests.rs"];

/// The names on the way from the crate's root.
type Module = Vec<String>;

/// The modules that each module uses.
type Imports = BTreeMap<Module, BTreeSet<Module>>;

#[test]
fn no_layer_imports_from_a_later_one() {
    assert_eq!(
        wrong_way_imports(&imports_of(&sources_in("shim/src"))),
        [""; 0]
    );
}

#[test]
fn only_the_choice_of_a_backend_names_a_vendor() {
    let is_vendors = |module: &Module| module.iter().any(|it| it == "amd" || it == "nvidia");
    let mut imports = imports_of(&sources_in("shim/src"));
    imports.retain(|user, used| !may_name_a_vendor(user) && used.iter().any(is_vendors));
    assert!(imports.is_empty(), "{:?}", imports.keys());
}

#[test]
fn no_identifier_above_the_backends_names_a_vendor() {
    let vendors = ["amd", "nvidia", "nvcc", "cuda"];
    let mut sources = sources_in("shim/src");
    sources.retain(|module, _| !may_name_a_vendor(module) && may_use(&module[0], "plan"));
    sources.retain(|module, _| module[0] != "testing");
    // `inspect` says whose code a file holds.
    sources.retain(|module, _| !module.contains(&"inspect".to_owned()));
    assert_eq!(identifiers_with(&vendors, &sources), [""; 0]);
}

#[test]
fn base_knows_nothing_of_hip() {
    let mut sources = sources_in("shim/src");
    sources.retain(|module, _| module[0] == "base");
    let terms = ["hip", "rocm", "gpu", "clang", "nvcc", "overlay", "farm"];
    assert_eq!(identifiers_with(&terms, &sources), [""; 0]);
}

#[test]
fn only_the_settings_read_variables() {
    let mut sources = sources_in("shim/src");
    sources.retain(|module, _| module[0] != "machine" && module[0] != "testing");
    sources.retain(|_, text| text.contains(".environment()"));
    // These two show variables as they are, and decide nothing by them.
    let users = Vec::from_iter(sources.keys().map(|it| it.join("::")));
    assert_eq!(users, ["cli::hipconfig", "tools::doctor::launch"]);
}

#[test]
fn the_guide_has_these_layers() {
    let guide = project_file("CONTRIBUTING.md");
    for (layer, foundations) in LAYERS.iter().filter(|(name, _)| *name != "testing") {
        let start = format!("| `{layer}/` |");
        let row = guide
            .lines()
            .find(|it| it.starts_with(&start))
            .expect(layer);
        let listed = row.rsplit('|').nth(1).unwrap().replace('`', "");
        assert_eq!(listed.trim(), foundations.join(", "), "{layer}");
    }
}

#[test]
fn no_modules_import_each_other() {
    for dir in ["shim/src", "lit-tests/harness"] {
        assert_eq!(modules_in_cycles(imports_of(&sources_in(dir))), [""; 0]);
    }
}

#[test]
fn every_module_starts_with_a_line_on_its_job() {
    let mut sources = sources_in("shim/src");
    assert!(sources.len() > 50);
    sources.retain(|_, text| !text.starts_with("//! "));
    assert!(sources.is_empty(), "{:?}", sources.keys());
}

#[test]
fn the_checks_see_every_form_of_import() {
    for (text, is_cycle) in [
        ("use crate::plan::Plan;", true),
        ("use crate::{base::os, plan::{self, Plan}};", true),
        (
            "fn f() { println!(\"{}\", super::super::plan::NAME); }",
            true,
        ),
        ("#[cfg(test)]\nmod tests { use crate::plan::Plan; }", false),
    ] {
        let sources = [
            ("base::path", text),
            ("base::os", ""),
            ("plan", "use crate::base::path;"),
        ];
        let module = |name: &str| name.split("::").map(String::from).collect();
        let sources = sources.map(|(name, text)| (module(name), text.to_owned()));
        let imports = imports_of(&sources.into());
        assert_eq!(
            wrong_way_imports(&imports).len(),
            usize::from(is_cycle),
            "{text}"
        );
        assert_eq!(!modules_in_cycles(imports).is_empty(), is_cycle, "{text}");
    }
}

/// Those that have one of the words, in any case.
fn identifiers_with(words: &[&str], sources: &BTreeMap<Module, String>) -> Vec<String> {
    let word = Regex::new("[A-Z]?[a-z]+|[A-Z]+").unwrap();
    let is_listed = |it: Match| words.contains(&it.as_str().to_lowercase().as_str());
    let mut found = Vec::new();
    for (module, text) in sources {
        let names = identifiers(without_tests(text).parse().unwrap()).into_iter();
        let listed = names.filter(|name| word.find_iter(name).any(is_listed));
        found.extend(listed.map(|name| format!("{} has {name}", module.join("::"))));
    }
    found
}

fn identifiers(tokens: TokenStream) -> Vec<String> {
    let within = |token| match token {
        TokenTree::Ident(name) => vec![name.to_string()],
        TokenTree::Group(group) => identifiers(group.stream()),
        _ => Vec::new(),
    };
    tokens.into_iter().flat_map(within).collect()
}

fn without_tests(text: &str) -> &str {
    text.split("#[cfg(test)]\nmod tests {").next().unwrap()
}

fn may_name_a_vendor(module: &Module) -> bool {
    module[0] == "backend" || module.starts_with(&["tools".into(), "toolchain".into()])
}

fn wrong_way_imports(imports: &Imports) -> Vec<String> {
    let mut wrong = Vec::new();
    for (user, used) in imports {
        for module in used.iter().filter(|module| !may_use(&user[0], &module[0])) {
            wrong.push(format!("{} uses {}", user.join("::"), module.join("::")));
        }
    }
    wrong
}

fn may_use(layer: &str, other: &str) -> bool {
    let Some((_, foundations)) = LAYERS.iter().find(|(name, _)| *name == layer) else {
        panic!("{layer} is not in LAYERS");
    };
    layer == other || foundations.iter().any(|below| may_use(below, other))
}

/// Peels off the modules that use nothing or are not used, until only cycles are left.
fn modules_in_cycles(mut imports: Imports) -> Vec<String> {
    loop {
        let before = imports.clone();
        imports.retain(|module, used| {
            let uses_any = used.iter().any(|other| before.contains_key(other));
            uses_any && before.values().any(|used| used.contains(module))
        });
        if imports.len() == before.len() {
            return imports.keys().map(|module| module.join("::")).collect();
        }
    }
}

fn sources_in(dir: &str) -> BTreeMap<Module, String> {
    let root = project_path(dir);
    let tree = WalkDir::new(&root).into_iter();
    let entries = tree.filter_entry(|it| NOT_LAYERS.iter().all(|name| it.file_name() != *name));
    let mut sources = BTreeMap::new();
    for entry in entries {
        let path = entry.unwrap().into_path();
        let relative = path.strip_prefix(&root).unwrap().to_str().unwrap();
        if let Some(stem) = relative.strip_suffix(".rs") {
            let names = stem.split(['/', '\\']).filter(|name| *name != "mod");
            sources.insert(
                names.map(String::from).collect(),
                fs::read_to_string(&path).unwrap(),
            );
        }
    }
    sources
}

fn imports_of(sources: &BTreeMap<Module, String>) -> Imports {
    let mut imports = Imports::new();
    for (module, text) in sources {
        let mut paths = Vec::new();
        collect_paths(without_tests(text).parse().unwrap(), &[], &mut paths);
        let used = paths.iter().filter_map(|it| resolve(sources, module, it));
        imports.insert(module.clone(), used.filter(|it| it != module).collect());
    }
    imports
}

/// Every path of two names or more, with `a::{b, c}` as `a::b` and `a::c`.
fn collect_paths(tokens: TokenStream, prefix: &[String], paths: &mut Vec<Module>) {
    let mut path = prefix.to_vec();
    let mut colons = 0;
    let mut finish = |path: &mut Module| paths.push(std::mem::replace(path, prefix.to_vec()));
    let mut groups = Vec::new();
    for token in tokens {
        let continues = colons == 2;
        match token {
            TokenTree::Punct(mark) if mark.as_char() == ':' => {
                colons += 1;
                continue;
            }
            TokenTree::Ident(name) => {
                if !continues {
                    finish(&mut path);
                }
                path.push(name.to_string());
            }
            TokenTree::Group(list) if continues && list.delimiter() == Delimiter::Brace => {
                groups.push((list.stream(), std::mem::replace(&mut path, prefix.to_vec())));
            }
            TokenTree::Group(group) => groups.push((group.stream(), Vec::new())),
            _ => finish(&mut path),
        }
        colons = 0;
    }
    finish(&mut path);
    paths.retain(|path| path.len() > prefix.len().max(1));
    for (tokens, prefix) in groups {
        let mut inner = Vec::new();
        collect_paths(tokens, &prefix, &mut inner);
        paths.extend(inner);
    }
}

/// The module that a path leads into, if it is one of ours.
fn resolve(sources: &BTreeMap<Module, String>, from: &Module, path: &[String]) -> Option<Module> {
    let mut full = from.clone();
    for name in path {
        match name.as_str() {
            "crate" => full.clear(),
            "super" => drop(full.pop()),
            _ => full.push(name.clone()),
        }
    }
    let mut prefixes = (1..=full.len()).rev().map(|length| &full[..length]);
    prefixes.find(|it| sources.contains_key(*it)).map(Vec::from)
}
