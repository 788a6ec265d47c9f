//! Checks that every link in the project's pages leads somewhere, and that the index has every page.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;
use walkdir::WalkDir;

use super::{project_file, project_path};

const OTHER_PAGES: [&str; 7] = [
    ".github/SECURITY.md",
    "CHANGELOG.md",
    "CONTRIBUTING.md",
    "README.md",
    "bench/README.md",
    "inputs/README.md",
    "lit-tests/README.md",
];

#[test]
fn every_link_leads_somewhere() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap();
    let others = OTHER_PAGES.map(|it| PathBuf::from(project_path(it)));
    let mut broken = Vec::new();
    for page in manual_pages().iter().chain(&others) {
        let text = fs::read_to_string(page).unwrap();
        for found in link.captures_iter(&text) {
            let target = match &found[1] {
                "" => page.clone(),
                relative => page.parent().unwrap().join(relative),
            };
            let anchor = found.get(2).map(|it| it.as_str());
            if !target.exists() || anchor.is_some_and(|it| !has_heading(&target, it)) {
                broken.push(format!("{}: {}", page.display(), &found[0]));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_index_has_every_page() {
    let index = project_file("docs/README.md");
    for page in manual_pages() {
        let name = page.strip_prefix(project_path("docs")).unwrap().display();
        let link = format!("]({name})");
        assert!(link == "](README.md)" || index.contains(&link), "{name}");
    }
}

fn manual_pages() -> Vec<PathBuf> {
    let entries = WalkDir::new(project_path("docs")).into_iter();
    let files = entries.map(|it| it.unwrap().into_path());
    files
        .filter(|it| it.extension().is_some_and(|it| it == "md"))
        .collect()
}

fn has_heading(page: &Path, anchor: &str) -> bool {
    let text = fs::read_to_string(page).unwrap();
    let mut headings = text.lines().filter(|it| it.starts_with('#'));
    headings.any(|it| anchor_of(it) == anchor)
}

/// As GitHub makes it: lower case, a hyphen for each space, and no other punctuation.
fn anchor_of(heading: &str) -> String {
    let title = heading.trim_start_matches(['#', ' ']);
    let mut anchor = title.to_lowercase().replace(' ', "-");
    anchor.retain(|it| it.is_alphanumeric() || "-_".contains(it));
    anchor
}
