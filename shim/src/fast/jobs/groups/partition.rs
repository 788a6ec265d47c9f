//! Decides which kernels go into which group.
//!
//! The first group holds every variable, and the kernels that would notice if a variable or function were
//! duplicated. The other kernels are sorted by name, so that an edit of one template touches few groups.

use std::fmt;

use bstr::ByteSlice;
use xxhash_rust::xxh3::xxh3_64;

use super::module::{Entity, EntityKind, Id, Module, Span};

pub(super) struct Partition {
    pub groups: Vec<Group>,
    kernels: usize,
    /// How many kernels are tied to the first group, and the reason for one of them.
    together: Option<(usize, String)>,
}

pub(super) struct Group {
    /// The group holds these entities, and all that they need.
    pub roots: Vec<Id>,
    pub is_first: bool,
}

/// Why a function is tied to the first group.
#[derive(Clone, Copy)]
enum Tie {
    Variable(Id),
    Address(Id),
    IndirectCall,
}

/// Fails with the reason if all kernels have to stay together. The module must have at least two kernels.
pub(super) fn of(module: &Module, count: usize) -> Result<Partition, String> {
    let ties = ties(module);
    let mut kernels = Vec::from_iter(
        module
            .ids()
            .filter(|id| module[*id].kind == EntityKind::Kernel),
    );
    kernels.sort_by_key(|id| module[*id].name);
    let (mut tied, free): (Vec<Id>, Vec<Id>) = kernels.iter().partition(|id| ties[**id].is_some());
    let reason = tied
        .iter()
        .find_map(|id| Some(ties[*id]?.describe(module, *id)));
    if free.is_empty() {
        return Err(reason.unwrap_or_default());
    }
    let together = reason.map(|why| (tied.len(), why));
    let runs = runs(module, &free, count - usize::from(together.is_some()));

    tied.extend(left_over(module, &kernels));
    let first = Group {
        roots: tied,
        is_first: true,
    };
    let others = runs.into_iter().map(|run| Group {
        roots: run.to_vec(),
        is_first: false,
    });
    Ok(Partition {
        groups: [first].into_iter().chain(others).collect(),
        kernels: kernels.len(),
        together,
    })
}

/// For each entity, its own tie or that of something that it needs.
fn ties(module: &Module) -> Vec<Option<Tie>> {
    let mut ties = Vec::from_iter(module.ids().map(|id| own_tie(module, id)));
    let mut users: Vec<Vec<Id>> = vec![Vec::new(); ties.len()];
    for user in module.ids() {
        for id in module[user].needs().filter(|id| *id != user) {
            users[id].push(user);
            // A kernel that another entity uses, or a function in a list such as `@llvm.used`, has to be in
            // the first group. Its users go with it, since its callers decide its shared memory layout.
            let is_kept =
                module[id].kind == EntityKind::Function && module[user].name.starts_with(b"@llvm.");
            if module[id].kind == EntityKind::Kernel || is_kept {
                ties[id] = Some(Tie::Address(id));
            }
        }
    }
    let mut unspread = Vec::from_iter(module.ids().filter(|id| ties[*id].is_some()));
    while let Some(id) = unspread.pop() {
        for &user in &users[id] {
            if ties[user].is_none() {
                ties[user] = ties[id];
                unspread.push(user);
            }
        }
    }
    ties
}

fn own_tie(module: &Module, id: Id) -> Option<Tie> {
    let entity = &module[id];
    let address = entity.spans.iter().find_map(|(_, span)| match span {
        Span::Use(used)
            if matches!(
                module[*used].kind,
                EntityKind::Function | EntityKind::Kernel
            ) =>
        {
            Some(*used)
        }
        _ => None,
    });
    match entity.kind {
        EntityKind::State => Some(Tie::Variable(id)),
        EntityKind::Alias => Some(Tie::Address(id)),
        _ if entity.calls_indirectly => Some(Tie::IndirectCall),
        _ => address.map(Tie::Address),
    }
}

/// The globals that must be emitted whatever the kernels need, and those that no kernel needs.
fn left_over(module: &Module, kernels: &[Id]) -> Vec<Id> {
    let needed = module.needed_by(kernels);
    let is_left = |id: &Id| match module[*id].kind {
        EntityKind::State | EntityKind::Alias => true,
        EntityKind::Function => !needed.contains(id) || is_exported(&module[*id]),
        EntityKind::Constant | EntityKind::SharedMemory => !needed.contains(id),
        _ => false,
    };
    let mut left = Vec::from_iter(module.ids().filter(is_left));
    // An anonymous global is pulled in by whatever uses it.
    left.retain(|id| !module[*id].is_anonymous());
    left.sort_by_key(|id| module[*id].name);
    left
}

/// Whether a function may be seen from outside the code object.
pub(super) fn is_exported(function: &Entity) -> bool {
    const UNSEEN: [&str; 6] = [
        "hidden",
        "internal",
        "private",
        "linkonce",
        "linkonce_odr",
        "available_externally",
    ];
    !UNSEEN.iter().any(|word| function.has_linkage(word))
}

/// Cuts sorted kernels into runs of similar length. Each cut falls where neighbouring names differ
/// most, so it tends to fall between templates, and seldom moves when a kernel is added.
fn runs<'a>(module: &Module, kernels: &'a [Id], count: usize) -> Vec<&'a [Id]> {
    let count = count.min(kernels.len());
    let likeness = |cut: &usize| {
        let (before, after) = (module[kernels[cut - 1]].name, module[kernels[*cut]].name);
        let common = before.iter().zip(after).take_while(|(a, b)| a == b).count();
        (common, xxh3_64(after))
    };
    let halves = |number: usize| number * kernels.len() / (2 * count);
    let window = |run: usize| halves(2 * run - 1) + 1..=halves(2 * run + 1);
    let mut cuts = vec![0];
    cuts.extend((1..count).filter_map(|run| window(run).min_by_key(likeness)));
    cuts.push(kernels.len());
    cuts.windows(2).map(|it| &kernels[it[0]..it[1]]).collect()
}

impl Tie {
    fn describe(self, module: &Module, kernel: Id) -> String {
        let name = |id: Id| module[id].name[1..].as_bstr();
        match self {
            Self::Variable(id) => format!("{} uses the variable {}", name(kernel), name(id)),
            Self::Address(id) => format!("{} depends on the address of {}", name(kernel), name(id)),
            Self::IndirectCall => format!("{} calls indirectly", name(kernel)),
        }
    }
}

impl fmt::Display for Partition {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let groups = self.groups.len() - usize::from(self.together.is_none());
        write!(out, "{} kernels in {groups} groups", self.kernels)?;
        match &self.together {
            Some((count, why)) => write!(out, "; {count} stay with the variables, as {why}"),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The kernels of each group. Each kernel is a name and a body.
    fn groups_of(rest: &str, kernels: &[(String, &str)], count: usize) -> Vec<String> {
        let define = |(name, body): &(String, &str)| {
            format!("define amdgpu_kernel void @{name}() {{\n  {body}\n}}\n")
        };
        let text = String::from_iter(kernels.iter().map(define)) + rest;
        let module = Module::parse(text.as_bytes()).unwrap();
        let names = |group: &Group| {
            let kernels = group
                .roots
                .iter()
                .filter(|id| module[**id].kind == EntityKind::Kernel);
            Vec::from_iter(kernels.map(|id| module[*id].name.to_str().unwrap())).join(" ")
        };
        of(&module, count)
            .unwrap()
            .groups
            .iter()
            .map(names)
            .collect()
    }

    #[test]
    fn a_kernel_is_tied_by_whatever_could_tell_two_copies_apart() {
        let calls_f = "call void @f()";
        for (body, rest, is_tied) in [
            ("load @v", "@v = internal addrspace(1) global i32 0", true),
            (
                "load @v",
                "@v = internal externally_initialized constant i32 0",
                true,
            ),
            ("load @v", "@v = protected constant i32 0", true),
            ("load @v", "@v = private constant i32 0", true),
            (
                "load @v",
                "@v = internal constant i32 0, section \"s\"",
                true,
            ),
            (
                "load @v",
                "@v = internal constant ptr @w\n@w = global i32 0",
                true,
            ),
            (
                "load @v",
                "@v = internal constant ptr @f\ndefine void @f() {\n}\n",
                true,
            ),
            (
                calls_f,
                "define void @f() {\n  store @\"v w\"\n}\n@\"v w\" = global i8 0",
                true,
            ),
            (
                calls_f,
                "@f = alias void (), ptr @g\ndefine void @g() {\n}\n",
                true,
            ),
            ("call void %1()", "", true),
            ("call void inttoptr (i64 8 to ptr)()", "", true),
            ("", "@llvm.used = appending global [1 x ptr] [ptr @a]", true),
            (
                calls_f,
                "@llvm.used = global ptr @f\ndefine void @f() {\n}\n",
                true,
            ),
            ("load @v", "@v = internal constant i32 0", false),
            (
                "load @v",
                "@v = private unnamed_addr constant [2 x i8] c\"@a\"",
                false,
            ),
            (
                "load @v",
                "@v = internal addrspace(3) global i32 undef",
                false,
            ),
            ("load @v", "@v = extern_weak addrspace(1) global i8", false),
            (calls_f, "define void @f() {\n  call void @f()\n}\n", false),
            (
                "call %t (ptr, ...) @f()",
                "%t = type {}\ndeclare %t @f(ptr, ...)",
                false,
            ),
        ] {
            let groups = groups_of(rest, &[("a".into(), body), ("b".into(), "")], 2);
            assert_eq!(groups[0] == "@a", is_tied, "{body}; {rest}");
        }
    }

    #[test]
    fn templates_keep_apart_and_a_new_kernel_moves_few_others() {
        let instances =
            |name: &'static str, count| (0..count).map(move |it| (format!("{name}{it}"), ""));
        let mut kernels = Vec::from_iter(instances("scan", 70).chain(instances("sort", 90)));
        let mut before = groups_of("", &kernels, 8);
        let is_mixed = |group: &String| group.contains("scan") && group.contains("sort");
        assert!(before.len() == 9 && !before.iter().any(is_mixed));

        let mut changed = 0;
        for number in 0..40 {
            kernels.push((format!("scan{}b", number * 7 % 70), ""));
            let after = groups_of("", &kernels, 8);
            changed += after.iter().filter(|it| !before.contains(it)).count();
            before = after;
        }
        assert!(changed < 2 * 40, "{changed}");
    }
}
