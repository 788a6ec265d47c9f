//! The project's own files.

pub(crate) fn project_path(relative: &str) -> String {
    format!("{}/../{relative}", env!("CARGO_MANIFEST_DIR"))
}

pub(crate) fn project_file(relative: &str) -> String {
    std::fs::read_to_string(project_path(relative))
        .unwrap_or_else(|error| panic!("{relative}: {error}"))
}
