//! Errors and warnings, in clang's style.

use std::fmt::{Display, Write};

use serde::Serialize;

pub(crate) type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// What is wrong, the facts that led there, and how to fix it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Diagnostic {
    pub message: String,
    pub notes: Vec<String>,
    pub fix: Option<String>,
}

impl Diagnostic {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            notes: Vec::new(),
            fix: None,
        }
    }

    /// "cannot `action` '`subject`': `cause`".
    pub(crate) fn cannot(action: &str, subject: impl Display, cause: impl Display) -> Self {
        Self::new(format!("cannot {action} '{subject}': {cause}"))
    }

    pub(crate) fn note(self, note: impl Into<String>) -> Self {
        self.notes([note.into()])
    }

    pub(crate) fn notes(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.notes.extend(notes);
        self
    }

    pub(crate) fn fix(mut self, fix: impl Into<String>) -> Self {
        self.fix = Some(fix.into());
        self
    }

    pub(crate) fn render(&self, program: &str, severity: &str) -> String {
        let mut text = format!("{program}: {severity}: {}\n", self.message);
        for note in &self.notes {
            let _ = writeln!(text, "{program}: note: {note}");
        }
        if let Some(fix) = &self.fix {
            let _ = writeln!(text, "{program}: note: to fix: {fix}");
        }
        text
    }
}
