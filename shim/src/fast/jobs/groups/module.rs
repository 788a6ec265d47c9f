//! A module of LLVM's IR as its top-level entities, and what each of them refers to.
//!
//! It reads the text that LLVM itself prints, and refuses whatever it does not know.

use std::collections::{HashMap, HashSet};
use std::ops::{Index, Range};

use bstr::ByteSlice;
use xxhash_rust::xxh3::Xxh3;

use super::lexer::{self, Token};

const KERNEL: &str = "amdgpu_kernel";

/// Named metadata that stays valid when it is copied into each group.
const KNOWN_METADATA: &str = "!llvm.dbg.cu !llvm.module.flags !llvm.ident !llvm.errno.tbaa \
                              !llvm.commandline !llvm.linker.options !llvm.dependent-libraries \
                              !opencl.ocl.version";

const LINKAGES: &str = "private internal available_externally linkonce weak common appending \
                        extern_weak linkonce_odr weak_odr external";
const AFTER_LINKAGE: &str = "dso_local dso_preemptable default hidden protected";

/// The fields of a compile unit that list what belongs to no function.
const UNIT_LISTS: &str = "enums retainedTypes imports macros";

/// Buffered printf numbers its formats across the module, and the runtime accepts only one table of them.
const BUFFERED_PRINTF: &str = "a buffered printf";

/// An entity's place in the module.
pub(super) type Id = usize;

pub(super) struct Module<'a> {
    pub entities: Vec<Entity<'a>>,
    /// For each anonymous constant, a name by which the linker knows its copies.
    pub new_names: HashMap<Id, String>,
}

pub(super) struct Entity<'a> {
    /// With its sigil.
    pub name: &'a [u8],
    pub kind: EntityKind,
    pub text: &'a [u8],
    /// The words for a global's linkage and visibility.
    pub linkage: Range<usize>,
    /// The parts of the text after its name that are not copied as they are, in order.
    pub spans: Vec<(Range<usize>, Span)>,
    pub calls_indirectly: bool,
}

/// In the order in which they have to be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum EntityKind {
    /// The source name, the target, or a numbered type, whose name cannot be told from a function's values.
    Header,
    Type,
    /// A variable that may change or be looked up by name, and so must not be duplicated.
    State,
    /// A constant or a literal. The linker merges its copies into one.
    Constant,
    /// Safe to duplicate, since each kernel has its own copy anyway.
    SharedMemory,
    Alias,
    Declaration,
    Kernel,
    Function,
    Attributes,
    NamedMetadata,
    Metadata,
}

#[derive(Clone, Copy)]
pub(super) enum Span {
    Call(Id),
    Use(Id),
    /// A global in debug information, which does not keep it alive.
    Mention(Id),
    /// A compile unit's list of variables.
    Variables(Id),
    /// Any other list of a compile unit.
    UnitList(Id),
    /// Text that is left out: it means nothing in a group, or would change with an edit of another group.
    Dropped,
}

pub(super) fn count_kernels(text: &[u8]) -> usize {
    let headers = text.lines().filter(|line| line.starts_with(b"define "));
    let is_kernel = |line: &&[u8]| lexer::tokens(line).any(|it| it.is(KERNEL));
    headers.filter(is_kernel).count()
}

impl<'a> Module<'a> {
    /// Fails with what makes it unsafe to split.
    pub(super) fn parse(text: &'a [u8]) -> Result<Self, String> {
        let entities = paragraphs(text).map(Entity::declared_by);
        let mut entities: Vec<Entity> = entities.collect::<Result<_, _>>()?;
        let named = entities
            .iter()
            .enumerate()
            .filter(|(_, it)| it.kind != EntityKind::Header);
        let ids: HashMap<&[u8], Id> = named.map(|(id, it)| (it.name, id)).collect();
        for entity in &mut entities {
            entity.find_spans(&ids)?;
        }
        let new_names = names_for_literals(&entities);
        Ok(Self {
            entities,
            new_names,
        })
    }

    /// The roots, and all that they need.
    pub(super) fn needed_by(&self, roots: &[Id]) -> HashSet<Id> {
        let mut needed = HashSet::new();
        let mut unread = roots.to_vec();
        while let Some(id) = unread.pop() {
            if needed.insert(id) {
                unread.extend(self[id].needs());
            }
        }
        needed
    }

    pub(super) fn ids(&self) -> Range<Id> {
        0..self.entities.len()
    }
}

impl<'a> Index<Id> for Module<'a> {
    type Output = Entity<'a>;

    fn index(&self, id: Id) -> &Self::Output {
        &self.entities[id]
    }
}

/// Names each literal after its content, since the compiler's own numbers change with an edit elsewhere.
fn names_for_literals(entities: &[Entity]) -> HashMap<Id, String> {
    let mut counts: HashMap<u64, usize> = HashMap::new();
    let mut names = HashMap::new();
    let is_literal = |(_, it): &(Id, &Entity)| it.kind == EntityKind::Constant && it.is_anonymous();
    for (id, literal) in entities.iter().enumerate().filter(is_literal) {
        let mut hasher = Xxh3::new();
        let mut start = 0;
        for (range, _) in &literal.spans {
            hasher.update(&literal.text[start..range.start]);
            start = range.end;
        }
        hasher.update(&literal.text[start..]);
        let digest = hasher.digest();
        let count = counts.entry(digest).or_default();
        names.insert(id, format!("@.literal.{digest:016x}.{count}"));
        *count += 1;
    }
    names
}

/// The text of each entity: one line, or a function's definition.
fn paragraphs(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let paragraphs = std::iter::from_fn(move || {
        let ending = if text.starts_with(b"define ") {
            "\n}\n"
        } else {
            "\n"
        };
        let length = text.find(ending).map_or(text.len(), |at| at + ending.len());
        let paragraph;
        (paragraph, text) = text.split_at(length);
        (length > 0).then_some(paragraph.trim_ascii_end())
    });
    // The groups get comdats of their own, where they need any.
    paragraphs.filter(|it| !matches!(it, [] | [b';' | b'$', ..]))
}

fn is_one_of(words: &str, token: &Token) -> bool {
    words.split(' ').any(|word| token.is(word))
}

impl<'a> Entity<'a> {
    fn declared_by(text: &'a [u8]) -> Result<Self, String> {
        let first_line = text.lines().next().unwrap_or(text);
        let unknown = || {
            format!(
                "IR that hipshim does not know: {:.60}",
                first_line.to_str_lossy()
            )
        };
        let head: Vec<Token> = lexer::tokens(first_line).collect();
        let global = head.iter().find(|it| it.text.starts_with(b"@"));
        let [first, second, ..] = head[..] else {
            return Err(unknown());
        };
        let (name, kind) = match (first.text, global) {
            (b"source_filename" | b"target", _) | ([b'%', b'0'..=b'9', ..], _) => {
                (first, EntityKind::Header)
            }
            ([b'%', ..], _) => (first, EntityKind::Type),
            ([b'@', ..], _) => (first, kind_of_variable(&head, text).ok_or_else(unknown)?),
            (b"declare", Some(name)) if name.is("@printf") => return Err(BUFFERED_PRINTF.into()),
            (b"declare", Some(name)) => (*name, EntityKind::Declaration),
            (b"define", Some(name)) if head.iter().any(|it| it.is(KERNEL)) => {
                (*name, EntityKind::Kernel)
            }
            (b"define", Some(name)) => (*name, EntityKind::Function),
            (b"attributes", _) => (second, EntityKind::Attributes),
            ([b'!', b'0'..=b'9', ..], _) => (first, EntityKind::Metadata),
            (b"!llvm.printf.fmts", _) => return Err(BUFFERED_PRINTF.into()),
            _ if is_one_of(KNOWN_METADATA, &first) => (first, EntityKind::NamedMetadata),
            (b"module", _) => return Err("assembly outside any function".into()),
            _ => return Err(unknown()),
        };
        let after_lead = &head[if second.is("=") { 2 } else { 1 }..];
        let is_linkage = |it: &&Token| is_one_of(LINKAGES, it) || is_one_of(AFTER_LINKAGE, it);
        let start = after_lead.first().map_or(0, |it| it.start);
        let rest = after_lead.iter().find(|it| !is_linkage(it));
        Ok(Self {
            name: name.text,
            kind,
            text,
            linkage: start..rest.map_or(start, |it| it.start),
            spans: Vec::new(),
            calls_indirectly: false,
        })
    }

    pub(super) fn has_linkage(&self, word: &str) -> bool {
        lexer::tokens(&self.text[self.linkage.clone()]).any(|it| it.is(word))
    }

    /// Whether the compiler invented the entity's name, with a number that depends on the whole module.
    pub(super) fn is_anonymous(&self) -> bool {
        self.has_linkage("private") || matches!(self.name, [b'@', b'0'..=b'9', ..])
    }

    /// The entities that it cannot do without.
    pub(super) fn needs(&self) -> impl Iterator<Item = Id> {
        self.spans.iter().filter_map(|(_, span)| match span {
            Span::Call(id) | Span::Use(id) => Some(*id),
            _ => None,
        })
    }

    fn find_spans(&mut self, ids: &HashMap<&[u8], Id>) -> Result<(), String> {
        let tokens: Vec<Token> = lexer::tokens(self.text).collect();
        let mut next = 0;
        while next < tokens.len() {
            let (before, rest) = tokens.split_at(next);
            let dropped = length_to_drop(self.kind, rest);
            if dropped > 0 {
                self.spans
                    .push((rest[0].start..rest[dropped - 1].end(), Span::Dropped));
            } else if let Some(id) = ids.get(rest[0].text) {
                let span = self.span_for(*id, before, rest)?;
                self.spans.push((rest[0].range(), span));
            } else if matches!(self.kind, EntityKind::Kernel | EntityKind::Function) {
                self.calls_indirectly |= is_called(rest) && matches!(rest[0].text[0], b'%' | b')');
                check_assembly(rest)?;
            }
            next += dropped.max(1);
        }
        Ok(())
    }

    /// `rest` starts with the name of `id`.
    fn span_for(&self, id: Id, before: &[Token], rest: &[Token]) -> Result<Span, String> {
        if self.kind != EntityKind::Metadata {
            let is_call = rest[0].text.starts_with(b"@") && is_called(rest);
            return Ok(if is_call {
                Span::Call(id)
            } else {
                Span::Use(id)
            });
        }
        let node = before.iter().skip(2).find(|it| !it.is("distinct"));
        let is_debug_info = node.is_some_and(|it| it.text.starts_with(b"!DI"));
        let is_unit = node.is_some_and(|it| it.is("!DICompileUnit"));
        match (rest[0].text, before) {
            ([b'@', ..], _) if is_debug_info => Ok(Span::Mention(id)),
            ([b'@', ..], _) => Err(format!("metadata that names {}", rest[0].text.as_bstr())),
            (_, [.., field, _]) if is_unit && field.is("globals") => Ok(Span::Variables(id)),
            (_, [.., field, _]) if is_unit && is_one_of(UNIT_LISTS, field) => {
                Ok(Span::UnitList(id))
            }
            _ => Ok(Span::Use(id)),
        }
    }
}

/// `None` for what is neither a variable nor an alias.
fn kind_of_variable(head: &[Token], text: &[u8]) -> Option<EntityKind> {
    let end = head
        .iter()
        .position(|it| is_one_of("global constant alias ifunc", it))?;
    let (words, keyword) = (&head[..end], head[end]);
    let has = |any: &str| words.iter().any(|it| is_one_of(any, it));
    let is_shared_memory = words
        .windows(3)
        .any(|it| it[0].is("addrspace") && it[2].is("3"));
    let is_placed = lexer::tokens(text).any(|it| it.is("section") || it.text.starts_with(b"#"));
    let is_anonymous = has("private") || head[0].text.get(1).is_some_and(u8::is_ascii_digit);
    Some(match keyword.text {
        b"ifunc" => return None,
        b"alias" => EntityKind::Alias,
        _ if has("external extern_weak available_externally") => EntityKind::Declaration,
        _ if is_shared_memory => EntityKind::SharedMemory,
        b"global" => EntityKind::State,
        _ if has("externally_initialized thread_local") || is_placed => EntityKind::State,
        _ if is_anonymous && has("unnamed_addr") => EntityKind::Constant,
        _ if !is_anonymous && has("internal linkonce_odr weak_odr") => EntityKind::Constant,
        _ => EntityKind::State,
    })
}

/// How many leading tokens to drop.
fn length_to_drop(kind: EntityKind, tokens: &[Token]) -> usize {
    let has_comma = tokens[0].is(",");
    let words = &tokens[usize::from(has_comma)..];
    let text = |index: usize| words.get(index).map_or(&b""[..], |it| it.text);
    let length = match (text(0), text(1)) {
        // A label may be called `comdat` too.
        (b"comdat", b":") => return 0,
        (b"comdat", b"(") => 4,
        (b"comdat", _) => 1,
        // The place of a statement in the source, for messages.
        (b"!srcloc", _) => 2,
        (b"checksumkind" | b"checksum", b":") if kind == EntityKind::Metadata => 3,
        _ => return 0,
    };
    (length + usize::from(has_comma)).min(tokens.len())
}

/// Whether the first token is a callee. A type has a space before its parameters.
fn is_called(tokens: &[Token]) -> bool {
    matches!(tokens, [callee, open, ..] if open.is("(") && open.start == callee.end())
}

/// Rejects inline assembly that may depend on another kernel's: any with a named label, a directive, an
/// assignment or a relocation.
fn check_assembly(tokens: &[Token]) -> Result<(), String> {
    let strings = tokens.iter().filter(|it| it.text.starts_with(b"\""));
    let Some(assembly) = tokens[0]
        .is("asm")
        .then(|| strings.map(|it| it.text).next())
        .flatten()
    else {
        return Ok(());
    };
    let assembly = assembly.replace("\\0A", "\n").replace("\\09", " ");
    if assembly[1..].lines().any(starts_with_named_label) {
        return Err("assembly that has a named label".into());
    }
    let mut words = assembly.split(|byte| b"\" :;,\n".contains(byte));
    if assembly.find_byteset("@=").is_some() || words.any(|word| word.starts_with(b".")) {
        return Err("assembly that has a directive or names a symbol".into());
    }
    Ok(())
}

/// Other labels are safe: a numeric label may be repeated, and LLVM makes one with `${:uid}` unique.
fn starts_with_named_label(statement: &[u8]) -> bool {
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    statement.split_once_str(":").is_some_and(|(label, _)| {
        let label = label.trim_ascii();
        label.iter().all(is_in_name) && !label.iter().all(u8::is_ascii_digit)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_not_known_is_refused() {
        for (text, why) in [
            ("novelty @x", "does not know: novelty @x"),
            ("!llvm.novelty = !{}", "does not know"),
            ("@f = ifunc void (), ptr @g", "does not know"),
            ("@v = global i8 0\n!0 = !{ptr @v}", "metadata that names @v"),
            ("!llvm.printf.fmts = !{}", "printf"),
            ("module asm \"\"", "outside any function"),
            (
                "define void @f() {\n  call void asm \"s_nop 0\\0A.rept 2\", \"\"()\n}\n",
                "assembly",
            ),
        ] {
            let error = Module::parse(text.as_bytes()).err().unwrap();
            assert!(error.contains(why), "{text}: {error}");
        }
    }
}
