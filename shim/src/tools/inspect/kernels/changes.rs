//! How the kernels of two builds differ, and whether they have got worse.

use std::cmp::Reverse;
use std::fmt;

use clap::ValueEnum;
use indexmap::IndexMap;

use super::column::{Column, FIGURES};
use super::survey::{Row, Survey};
use crate::fatbin::metadata::Kernel;

/// A kernel that is new, gone or changed.
#[derive(Clone, Copy)]
pub(crate) struct Change<'a> {
    /// The new row, or the old row if the kernel is gone.
    pub row: Row<'a>,
    pub old: Option<Row<'a>>,
    pub new: Option<Row<'a>>,
}

/// What `--fail-on` takes.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Concern {
    Spills,
    Scratch,
    Occupancy,
}

/// Without a `column` to sort by, kernels that have got worse come first, then the largest changes of size.
pub(crate) fn between<'a>(
    old: &'a Survey,
    new: &'a Survey,
    column: Option<Column>,
) -> Vec<Change<'a>> {
    // Several sources may each have a kernel of one name.
    let mut namesakes: IndexMap<_, [Vec<Row>; 2]> = IndexMap::new();
    for (side, survey) in [(1, new), (0, old)] {
        for row in survey.rows() {
            let key = (row.name.lasting_symbol(), row.place.target.to_string());
            namesakes.entry(key).or_default()[side].push(row);
        }
    }
    let mut changes = Vec::new();
    for [old, new] in namesakes.into_values() {
        let [old, new] = without_equals(old, new);
        for index in 0..old.len().max(new.len()) {
            let (old, new) = (old.get(index).copied(), new.get(index).copied());
            changes.extend(new.or(old).map(|row| Change { row, old, new }));
        }
    }
    match column {
        Some(column) => changes.sort_by(|first, second| first.row.compare(&second.row, column)),
        None => changes.sort_by_key(|it| Reverse((it.is_worse(), it.change_of_size()))),
    }
    changes
}

/// Takes out each pair with the same figures. The rest keep their order.
fn without_equals<'a>(old: Vec<Row<'a>>, mut new: Vec<Row<'a>>) -> [Vec<Row<'a>>; 2] {
    let figures = |row: &Row| {
        (
            FIGURES.map(|(_, of)| of(row.kernel)),
            row.kernel.dynamic_stack,
        )
    };
    let mut unmatched: IndexMap<_, Vec<Row>> = IndexMap::new();
    for row in old {
        unmatched.entry(figures(&row)).or_default().push(row);
    }
    new.retain(|row| {
        unmatched
            .get_mut(&figures(row))
            .and_then(Vec::pop)
            .is_none()
    });
    [unmatched.into_values().flatten().collect(), new]
}

impl Change<'_> {
    pub(crate) fn kind(&self) -> &'static str {
        match (self.old, self.new) {
            (None, _) => "new",
            (_, None) => "gone",
            _ => "changed",
        }
    }

    pub(crate) fn is_worse_in(&self, concern: Concern) -> bool {
        let old = self.old.map(|it| it.kernel);
        self.new
            .is_some_and(|new| concern.is_worse(old, new.kernel))
    }

    pub(crate) fn is_worse(&self) -> bool {
        Concern::value_variants()
            .iter()
            .any(|it| self.is_worse_in(*it))
    }

    fn change_of_size(&self) -> u64 {
        let size = |row: Option<Row>| row.and_then(|it| it.kernel.code_size).unwrap_or(0);
        size(self.old).abs_diff(size(self.new))
    }
}

impl Concern {
    /// A kernel with no predecessor is worse if it has any spills or scratch.
    pub(crate) fn is_worse(self, old: Option<&Kernel>, new: &Kernel) -> bool {
        let none = Kernel::default();
        let old = old.unwrap_or(&none);
        match self {
            Self::Spills => new.vgpr_spills > old.vgpr_spills || new.sgpr_spills > old.sgpr_spills,
            Self::Scratch => new.scratch > old.scratch || (new.dynamic_stack && !old.dynamic_stack),
            Self::Occupancy => new
                .occupancy
                .zip(old.occupancy)
                .is_some_and(|(new, old)| new < old),
        }
    }
}

impl fmt::Display for Concern {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value()
            .map_or(Ok(()), |it| out.write_str(it.get_name()))
    }
}
