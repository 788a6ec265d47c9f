//! Writes one group as a module of its own.
//!
//! The order and numbering depend only on the group's roots. So the text stays the same until a root,
//! or something that a root needs, changes.

use std::collections::{HashMap, HashSet};

use bstr::{BString, ByteVec};

use super::module::{EntityKind, Id, Module, Span};
use super::partition::{self, Group};

/// The entities of one group.
struct Selection<'a> {
    module: &'a Module<'a>,
    is_first: bool,
    is_for_lto: bool,
    /// In the order in which they were first reached.
    ids: Vec<Id>,
    /// Each entity's index in `ids`.
    numbers: HashMap<Id, usize>,
}

/// `is_for_lto` says that the linker will generate the group's code.
pub(super) fn text_of(module: &Module, group: &Group, is_for_lto: bool) -> BString {
    let mut selection = Selection {
        module,
        is_first: group.is_first,
        is_for_lto,
        ids: Vec::new(),
        numbers: HashMap::new(),
    };
    let is_for_all = |id: &Id| {
        matches!(
            module[*id].kind,
            EntityKind::Header | EntityKind::NamedMetadata
        )
    };
    selection.add(group.roots.iter().copied());
    selection.add(module.ids().filter(is_for_all));
    if group.is_first {
        selection.add(descriptions_of_no_variable(module).into_iter());
    }

    let mut ids = selection.ids.clone();
    ids.sort_by_key(|id| module[*id].kind);
    let mut text = BString::default();
    ids.into_iter()
        .for_each(|id| selection.write(id, &mut text));
    text
}

/// The debug information of constants that have no storage.
fn descriptions_of_no_variable(module: &Module) -> Vec<Id> {
    let globals = module
        .entities
        .iter()
        .filter(|it| it.name.starts_with(b"@"));
    let attached: HashSet<Id> = globals.flat_map(|it| it.needs()).collect();
    let spans = module.entities.iter().flat_map(|it| &it.spans);
    let lists = spans.filter_map(|(_, span)| match span {
        Span::Variables(list) => Some(*list),
        _ => None,
    });
    let listed = lists.flat_map(|list| items_of(module, list));
    listed.filter(|id| !attached.contains(id)).collect()
}

fn items_of(module: &Module, list: Id) -> impl Iterator<Item = Id> {
    module[list].needs().filter(move |id| *id != list)
}

impl Selection<'_> {
    /// Adds the roots, and all that they need.
    fn add(&mut self, roots: impl Iterator<Item = Id>) {
        let mut next = self.ids.len();
        roots.for_each(|id| self.include(id));
        while let Some(&id) = self.ids.get(next) {
            for (_, span) in &self.module[id].spans {
                match *span {
                    Span::Call(id) | Span::Use(id) => self.include(id),
                    Span::UnitList(id) if self.is_first => self.include(id),
                    _ => {}
                }
            }
            next += 1;
        }
    }

    fn include(&mut self, id: Id) {
        self.numbers.entry(id).or_insert_with(|| {
            self.ids.push(id);
            self.ids.len() - 1
        });
    }

    fn write(&self, id: Id, out: &mut BString) {
        let entity = &self.module[id];
        let spans = entity.spans.iter();
        let mut changes = Vec::from_iter(spans.map(|(range, it)| (range.clone(), self.spell(*it))));
        changes.extend(
            self.new_linkage(id)
                .map(|it| (entity.linkage.clone(), it.into())),
        );
        changes.sort_by_key(|(range, _)| (range.start, range.end));

        let mut copied = 0;
        for (range, text) in changes {
            out.push_str(&entity.text[copied..range.start]);
            out.push_str(text);
            copied = range.end;
        }
        out.push_str(&entity.text[copied..]);
        if entity.kind == EntityKind::Constant {
            let name = self.name(id).unwrap_or_default();
            out.push_str([b", comdat\n$", &name[1..], b" = comdat any"].concat());
        }
        out.push(b'\n');
    }

    /// Each group has its own copy of a function, and the linker keeps one copy of a constant.
    fn new_linkage(&self, id: Id) -> Option<&'static str> {
        let entity = &self.module[id];
        // The first group keeps a function's linkage, since clang 19 crashes on an unused internal function.
        // Under LTO only exported functions keep it, since a partial link retains all but internal ones.
        let is_original = || !self.is_for_lto || partition::is_exported(entity);
        match entity.kind {
            EntityKind::Function if self.is_first && is_original() => None,
            EntityKind::Function if entity.has_linkage("available_externally") => None,
            EntityKind::Function => Some("internal "),
            EntityKind::Constant if entity.has_linkage("internal") || entity.is_anonymous() => {
                Some("linkonce_odr hidden ")
            }
            _ => None,
        }
    }

    fn spell(&self, span: Span) -> BString {
        match span {
            Span::Call(id) | Span::Use(id) => self.name(id).unwrap_or_default(),
            Span::Mention(id) => self.name(id).unwrap_or("poison".into()),
            Span::UnitList(id) => self.name(id).unwrap_or("!{}".into()),
            Span::Variables(list) => {
                let numbers = items_of(self.module, list).filter_map(|id| self.numbers.get(&id));
                let mut numbers = Vec::from_iter(numbers);
                numbers.sort();
                let names = Vec::from_iter(numbers.iter().map(|number| format!("!{number}")));
                format!("!{{{}}}", names.join(", ")).into()
            }
            Span::Dropped => BString::default(),
        }
    }

    /// `None` if it is not in the group.
    fn name(&self, id: Id) -> Option<BString> {
        let (entity, number) = (&self.module[id], self.numbers.get(&id)?);
        Some(match entity.kind {
            EntityKind::Type => format!("%type.{number}").into(),
            EntityKind::Attributes => format!("#{number}").into(),
            EntityKind::Metadata => format!("!{number}").into(),
            EntityKind::Constant if entity.is_anonymous() => {
                self.module.new_names[&id].as_str().into()
            }
            _ if entity.is_anonymous() => format!("@anonymous.{number}").into(),
            _ => entity.name.into(),
        })
    }
}
