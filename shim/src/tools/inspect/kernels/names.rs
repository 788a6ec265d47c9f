//! Kernels' names. Every target has the same ones, so each is kept and demangled once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::base::demangle::demangle;

/// Relocatable code puts one of these, and a hash of the command, after a static kernel's symbol.
const HASH_MARKS: [&str; 4] = [".intern.", ".static.", "__intern__", "__static__"];
const UNNAMED_NAMESPACE: &str = "(anonymous namespace)";

pub(crate) struct Name {
    pub symbol: Arc<str>,
    text: OnceLock<String>,
}

#[derive(Default)]
pub(super) struct Names(Mutex<HashMap<Arc<str>, Arc<Name>>>);

impl Names {
    pub(super) fn of(&self, symbol: &str) -> Arc<Name> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(name) = known.get(symbol) {
            return name.clone();
        }
        let name = Arc::new(Name {
            symbol: symbol.into(),
            text: OnceLock::new(),
        });
        known.insert(name.symbol.clone(), name.clone());
        name
    }
}

impl Name {
    /// As it is written in C++.
    pub(crate) fn text(&self) -> &str {
        self.text.get_or_init(|| demangle(self.lasting_symbol()))
    }

    /// The symbol without its hash, which may change from one build to the next.
    pub(super) fn lasting_symbol(&self) -> &str {
        let ends = HASH_MARKS.iter().filter_map(|it| self.symbol.rfind(it));
        &self.symbol[..ends.min().unwrap_or(self.symbol.len())]
    }

    /// The template of which it is an instance, such as `ns::scan`.
    pub(super) fn template(&self) -> Option<String> {
        let outline = abridged(self.text(), 0);
        let name = outline.strip_suffix("(…)").or(outline.strip_suffix("()"))?;
        let name = name.strip_suffix("<…>")?;
        Some(name.strip_prefix("void ").unwrap_or(name).to_owned())
    }

    /// The name in at most `width` characters, with as many levels of brackets as fit.
    pub(crate) fn shortened(&self, width: usize) -> String {
        let text = self.text();
        let fits = |it: &String| it.chars().count() <= width;
        if text.chars().count() <= width {
            return text.to_owned();
        }
        // Drop the return type, which is always `void`, and the parameters: template arguments tell
        // instances apart.
        let text = text.strip_prefix("void ").unwrap_or(text);
        let without_parameters = text.rfind(">(").map(|end| format!("{}(…)", &text[..=end]));
        let text = without_parameters.as_deref().unwrap_or(text);
        let bare = unqualified(text);
        let forms = [
            text.to_owned(),
            bare.clone(),
            abridged(&bare, 2),
            abridged(&bare, 1),
        ];
        let fitting = forms.into_iter().find(fits);
        fitting.unwrap_or_else(|| cut(&abridged(&bare, 1), width))
    }
}

/// Shortens `text` by cutting out its middle, since instances often differ only in their last arguments.
pub(crate) fn cut(text: &str, width: usize) -> String {
    let length = text.chars().count();
    if length <= width {
        return text.to_owned();
    }
    let head = text.chars().take_while(|it| *it != '<').count() + 1;
    let head = head.clamp(width / 3, width * 2 / 3);
    let tail = text.chars().skip(length + head + 1 - width);
    text.chars().take(head).chain(['…']).chain(tail).collect()
}

/// Without namespaces and classes.
fn unqualified(text: &str) -> String {
    let is_in_name = |it: char| it.is_alphanumeric() || it == '_';
    let text = text.replace(UNNAMED_NAMESPACE, "");
    let (scopes, last) = text.rsplit_once("::").unwrap_or(("", &text));
    let rests = scopes.split("::").map(|it| it.trim_end_matches(is_in_name));
    rests.chain([last]).collect()
}

/// Replaces whatever is nested more than `most_depth` brackets deep with `…`.
fn abridged(text: &str, most_depth: usize) -> String {
    let mut short = String::new();
    let mut depth = 0_usize;
    for character in text.replace(UNNAMED_NAMESPACE, "{anonymous}").chars() {
        let is_end = matches!(character, '>' | ')');
        depth = depth.saturating_sub(is_end.into());
        if depth <= most_depth {
            short.push(character);
        } else if !short.ends_with('…') {
            short.push('…');
        }
        depth += usize::from(matches!(character, '<' | '('));
    }
    short
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn instances_share_a_template_and_stay_apart_when_short() {
        let name = Names::default().of("_ZN12_GLOBAL__N_14scanISt4pairIifELi256EEEvPT_.intern.1f");
        assert_eq!(name.template().unwrap(), "{anonymous}::scan");
        assert_eq!(name.shortened(24), "scan<pair<…>, 256>(…)");
        assert_eq!(name.shortened(12), "scan<…56>(…)");
        assert_eq!(Names::default().of("_Z5plainSt4pairIifE").template(), None);
    }
}
