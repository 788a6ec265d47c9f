//! Finds a call of a virtual function that is only the host's. Its slot is null in the GPU's tables.

use std::collections::HashMap;

use bstr::ByteSlice;

use super::device_code::{Definition, Unit};
use super::tokens::tokens;
use crate::base::text;

const TABLE: &[u8] = b"_ZTV";

/// A call is written as `(*((int (**)(struct Class *))((object->__vptr) + slot)))`.
const CAST: &str = "(**)(";
const SLOT: &str = "__vptr) + ";

pub struct Call<'a> {
    pub class: &'a [u8],
    pub offset: usize,
}

/// The tables of the objects that kernels make.
pub struct Tables<'a>(Vec<Table<'a>>);

struct Table<'a> {
    /// Its class and all bases of that. `None` if the class is not known.
    classes: Option<Vec<&'a [u8]>>,
    has_function: Vec<bool>,
    /// The entries at which objects point.
    starts: Vec<usize>,
}

impl<'a> Tables<'a> {
    pub fn of(source: &'a [u8], unit: &Unit<'a>, reached: &[&Definition<'a>]) -> Self {
        let mut starts: HashMap<&[u8], Vec<usize>> = HashMap::new();
        let uses = reached.iter().flat_map(|it| &it.uses);
        for (table, _) in uses.filter(|it| it.0.text.starts_with(TABLE)) {
            let rest = &source[table.offset + table.text.len()..];
            starts
                .entry(table.text)
                .or_default()
                .extend(number_after(rest, " + "));
        }
        let table_of = |definition: &&Definition<'a>| {
            let name = definition.name?;
            let entries = source[definition.range.clone()].split_str(",");
            Some(Table {
                starts: starts.remove(name)?,
                classes: classes_of(unit, &name[TABLE.len()..]),
                has_function: entries
                    .map(|it| tokens(it).any(|it| it.is_name()))
                    .collect(),
            })
        };
        Self(reached.iter().filter_map(table_of).collect())
    }

    pub fn first_empty_call(&self, source: &'a [u8], function: &Definition) -> Option<Call<'a>> {
        let body = Some(&source[function.range.clone()]).filter(|_| !self.0.is_empty())?;
        let mut places = Vec::from_iter(body.find_iter(CAST).chain(body.find_iter(SLOT)));
        places.sort();
        // The object of one call may come from another.
        let mut open_casts = Vec::new();
        for place in places {
            let Some(slot) = number_after(&body[place..], SLOT) else {
                open_casts.push(place);
                continue;
            };
            let mut words =
                tokens(&body[open_casts.pop()?..place]).skip_while(|it| !it.is("struct"));
            if let Some(class) = words
                .nth(1)
                .map(|it| it.text)
                .filter(|it| self.is_empty(it, slot))
            {
                let offset = function.range.start + place;
                return Some(Call { class, offset });
            }
        }
        None
    }

    /// The slot of a pure virtual function is null too, but not in the table of a derived class.
    fn is_empty(&self, class: &[u8], slot: usize) -> bool {
        let is_kin = |it: &&Table| it.classes.as_ref().is_some_and(|it| it.contains(&class));
        let fills_it = |it: &Table| {
            it.starts
                .iter()
                .any(|start| it.has_function.get(start + slot) == Some(&true))
        };
        let mut possible = self
            .0
            .iter()
            .filter(|it| it.classes.is_none() || is_kin(it));
        self.0.iter().any(|it| is_kin(&it)) && !possible.any(fills_it)
    }
}

fn classes_of<'a>(unit: &Unit<'a>, mangled: &[u8]) -> Option<Vec<&'a [u8]>> {
    let is_it = |tag: &[u8]| match tag.strip_prefix(b"_Z") {
        Some(rest) => rest == mangled,
        None => text::joined(tag.len().to_string(), tag) == mangled,
    };
    let mut classes = vec![unit.classes.iter().find(|it| is_it(it.0))?.0];
    // A class is defined after its bases. As a base it may have a shorter twin, whose name has a prefix.
    for (tag, bases) in unit.classes.iter().rev() {
        if classes.contains(tag)
            || classes
                .iter()
                .any(|it| Some(*it) == tag.strip_prefix(b"__SO_"))
        {
            classes.extend(
                bases
                    .iter()
                    .map(|it| it.strip_prefix(b"__SO_").unwrap_or(it)),
            );
        }
    }
    Some(classes)
}

fn number_after(text: &[u8], start: &str) -> Option<usize> {
    text::leading_number(text.strip_prefix(start.as_bytes())?).map(|it| it as usize)
}
