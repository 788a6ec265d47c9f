//! Finds a call of a virtual function that only the host has. That function's slot is null in the GPU's tables.

use std::collections::HashMap;

use bstr::{BString, ByteSlice};

use super::device_code::{Definition, Unit};
use super::tokens::tokens;
use crate::base::text;

const TABLE: &[u8] = b"_ZTV";

/// A call is written as `(*((int (**)(struct Class *))((object->__vptr) + slot)))`.
const CAST: &str = "(**)(";
const SLOT: &str = "__vptr) + ";

pub(super) struct Call<'a> {
    pub class: &'a [u8],
    pub offset: usize,
}

/// The tables of the objects that kernels make.
pub(super) struct Tables<'a>(Vec<Table<'a>>);

struct Table<'a> {
    /// Mangled.
    class: &'a [u8],
    /// The members that stand for its direct and indirect bases. `None` if the class is not defined.
    ancestors: Option<Vec<&'a [u8]>>,
    has_function: Vec<bool>,
    /// The entries at which objects point.
    starts: Vec<usize>,
}

impl<'a> Tables<'a> {
    pub(super) fn of(source: &'a [u8], unit: &Unit<'a>, reached: &[&Definition<'a>]) -> Self {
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
            let class = name.strip_prefix(TABLE)?;
            let known = unit.classes.iter().find(|it| mangled(it.tag) == class);
            let entries = source[definition.range.clone()].split_str(",");
            Some(Table {
                starts: starts.remove(name)?,
                class,
                ancestors: known.map(|it| unit.ancestors_of(it)),
                has_function: entries
                    .map(|it| tokens(it).any(|it| it.is_name()))
                    .collect(),
            })
        };
        Self(reached.iter().filter_map(table_of).collect())
    }

    pub(super) fn first_empty_call(
        &self,
        source: &'a [u8],
        function: &Definition,
    ) -> Option<Call<'a>> {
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

    /// A pure virtual function's slot is null too, but a derived class fills it. So a slot counts as empty
    /// only if no class that may be derived from this one fills it.
    fn is_empty(&self, class: &[u8], slot: usize) -> bool {
        let class = mangled(class);
        let is_kin = |it: &Table| {
            let mut ancestors = it.ancestors.iter().flatten();
            it.class == class || ancestors.any(|it| it.contains_str(&class))
        };
        let may_be_kin = |it: &&Table| is_kin(it) || it.ancestors.is_none();
        let fills_it = |it: &Table| {
            it.starts
                .iter()
                .any(|start| it.has_function.get(start + slot) == Some(&true))
        };
        self.0.iter().any(is_kin) && !self.0.iter().filter(may_be_kin).any(fills_it)
    }
}

/// A struct's name as it is in the name of its table.
fn mangled(tag: &[u8]) -> BString {
    tag.strip_prefix(b"_Z")
        .map_or_else(|| text::joined(tag.len().to_string(), tag), BString::from)
}

fn number_after(text: &[u8], start: &str) -> Option<usize> {
    text::leading_number(text.strip_prefix(start.as_bytes())?).map(|it| it as usize)
}
