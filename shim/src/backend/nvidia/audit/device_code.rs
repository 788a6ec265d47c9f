//! What nvcc's front end writes for one GPU: C in which all that is on the GPU is declared. So a
//! name that is used there and not declared is the host's.

use std::collections::HashSet;
use std::ops::Range;

use bstr::ByteSlice;

use super::tokens::{Token, tokens};

const TYPE_WORDS: &str = "auto char const double enum extern float int long register short signed \
    static struct typedef union unsigned void volatile";

/// With one of these words, no other file can be the only user of a function.
const ONLY_IF_USED: [&str; 4] = ["static", "__inline__", "nv_linkonce_odr", "nv_weak_odr"];

/// Their last arguments describe the place. One is the function's name, which may be the host's.
const ASSERTIONS: [&str; 2] = ["__assert_fail", "__glibcxx_assert_fail"];

/// A function, or a variable with an initialiser.
pub(super) struct Definition<'a> {
    pub name: Option<&'a [u8]>,
    pub is_kernel: bool,
    /// Whether it is emitted even if nothing here uses it.
    pub is_root: bool,
    /// The names that are not its own, each with whether it is called.
    pub uses: Vec<(Token<'a>, bool)>,
    /// Where its body or its initialiser is.
    pub range: Range<usize>,
}

/// A class, which nvcc writes as a struct.
pub(super) struct Class<'a> {
    pub tag: &'a [u8],
    bases: Vec<BaseMember<'a>>,
}

/// A member that stands for a base class, or for one field of a base class.
struct BaseMember<'a> {
    /// It contains the mangled name of the base.
    name: &'a [u8],
    /// The token before the name. If the member is a whole base, that is the base's tag.
    tag: &'a [u8],
}

#[derive(Default)]
pub(super) struct Unit<'a> {
    types: HashSet<&'a [u8]>,
    declared: HashSet<&'a [u8]>,
    pub definitions: Vec<Definition<'a>>,
    pub classes: Vec<Class<'a>>,
}

impl<'a> Unit<'a> {
    pub(super) fn read(source: &'a [u8]) -> Self {
        let mut unit = Self::default();
        unit.types.extend(TYPE_WORDS.split(' ').map(str::as_bytes));

        let mut tokens = tokens(source);
        let mut head: Vec<Token> = Vec::new();
        while let Some(token) = tokens.next() {
            let follows_parameters = head.last().is_some_and(|it| it.is(")"));
            match token.text {
                b"__attribute__" => head.extend(attribute(&mut tokens)),
                b"{" if follows_parameters => unit.add_function(&head, &rest_of_block(&mut tokens)),
                b"{" if head.iter().any(|it| it.is("enum")) => {
                    head.extend(rest_of_block(&mut tokens))
                }
                b"{" => unit.add_class(&head, &rest_of_block(&mut tokens)),
                b"=" => {
                    let initialiser = tokens.by_ref().take_while(|it| !it.is(";"));
                    unit.add_variable(&head, &initialiser.collect::<Vec<_>>());
                }
                b";" => unit.declare(&head),
                _ => head.push(token),
            }
            if token.is(";") || token.is("=") || (token.is("{") && follows_parameters) {
                head.clear();
            }
        }
        unit
    }

    fn declare(&mut self, head: &[Token<'a>]) {
        match head.iter().any(|it| it.is("typedef")) {
            true => self.types.extend(names(head)),
            false => self.declared.extend(names(head)),
        }
    }

    fn add_class(&mut self, head: &[Token<'a>], members: &[Token<'a>]) {
        let is_base = |member: &[u8]| member.starts_with(b"__b_") || member.starts_with(b"__v_");
        let pairs = members.windows(2).filter(|it| is_base(it[1].text));
        let bases = pairs.map(|it| BaseMember {
            name: it[1].text,
            tag: it[0].text,
        });
        self.classes.extend(head.last().map(|it| Class {
            tag: it.text,
            bases: bases.collect(),
        }));
    }

    /// The names of the members that stand for a class's direct and indirect bases.
    pub(super) fn ancestors_of(&self, class: &Class<'a>) -> Vec<&'a [u8]> {
        let with_own_ancestors = |base: &BaseMember<'a>| {
            let class = self.classes.iter().find(|it| it.tag == base.tag);
            let further = class.map_or(Vec::new(), |it| self.ancestors_of(it));
            further.into_iter().chain([base.name])
        };
        class.bases.iter().flat_map(with_own_ancestors).collect()
    }

    fn add_function(&mut self, head: &[Token<'a>], body: &[Token<'a>]) {
        let name = function_name(head);
        let has = |word: &str| head.iter().any(|it| it.is(word));
        self.declared.extend(name);
        self.definitions.push(Definition {
            name,
            is_kernel: has("__global__"),
            range: range_of(body),
            is_root: has("__global__") || !ONLY_IF_USED.into_iter().any(has),
            uses: self.uses_in(body, names(head).collect()),
        });
    }

    /// A table of virtual functions is only emitted for a constructor.
    fn add_variable(&mut self, head: &[Token<'a>], initialiser: &[Token<'a>]) {
        self.declare(head);
        let name = names(head).find(|it| it.starts_with(b"_ZT"));
        self.definitions.push(Definition {
            name,
            is_kernel: false,
            range: range_of(initialiser),
            is_root: name.is_none(),
            uses: self.uses_in(initialiser, HashSet::new()),
        });
    }

    fn uses_in(&self, body: &[Token<'a>], mut locals: HashSet<&'a [u8]>) -> Vec<(Token<'a>, bool)> {
        let mut uses = Vec::new();
        let (mut is_declaring, mut is_asserting) = (false, false);
        for (index, &token) in body.iter().enumerate() {
            let before = index.checked_sub(1).map_or(&b"{"[..], |it| body[it].text);
            let after = body.get(index + 1).map_or(&b""[..], |it| it.text);
            let starts_statement = matches!(before, b"{" | b"}" | b";");
            if starts_statement || token.is("=") {
                is_declaring = self.types.contains(token.text)
                    || (token.text.starts_with(b"__") && is_declarator(after));
            }
            is_asserting &= !starts_statement;
            is_asserting |=
                after == b"(" && ASSERTIONS.iter().any(|it| token.text.contains_str(it));
            let is_label =
                before == b"goto" || (after == b":" && (starts_statement || before == b":"));
            if !token.is_name() || is_label || matches!(before, b"." | b"->") {
                continue;
            }
            if is_declaring {
                locals.insert(token.text);
            } else if !(locals.contains(token.text)
                || (is_asserting && token.text.starts_with(b"__T")))
            {
                uses.push((token, after == b"("));
            }
        }
        uses
    }

    pub(super) fn declares(&self, name: &[u8]) -> bool {
        self.declared.contains(name) || self.types.contains(name)
    }
}

/// The first word before a parenthesis, other than in `__launch_bounds__(1)` and `int (*f(void))(int)`.
fn function_name<'a>(head: &[Token<'a>]) -> Option<&'a [u8]> {
    let is_specifier = |word: &[u8]| word.starts_with(b"__") && word.ends_with(b"__");
    head.windows(3).find_map(|tokens| {
        let has_parameters = tokens[1].is("(") && !tokens[2].is("*") && !tokens[2].is("(");
        let word = tokens[0];
        (word.is_name() && has_parameters && !is_specifier(word.text)).then_some(word.text)
    })
}

/// Whether a word of the compiler's own before this token is a type, such as `__int128`.
fn is_declarator(token: &[u8]) -> bool {
    token
        .first()
        .is_some_and(|it| it.is_ascii_alphabetic() || b"_*".contains(it))
}

fn range_of(tokens: &[Token]) -> Range<usize> {
    let ends = tokens.first().zip(tokens.last());
    ends.map_or(0..0, |(first, last)| {
        first.offset..last.offset + last.text.len()
    })
}

fn names<'a>(tokens: &[Token<'a>]) -> impl Iterator<Item = &'a [u8]> {
    tokens.iter().filter(|it| it.is_name()).map(|it| it.text)
}

/// Consumes the parentheses after `__attribute__`, and gives the one word of them that matters.
fn attribute<'a>(tokens: &mut impl Iterator<Item = Token<'a>>) -> Option<Token<'a>> {
    tokens.next();
    rest_of_group(tokens, "(", ")")
        .into_iter()
        .find(|it| ONLY_IF_USED.iter().any(|word| it.is(word)))
}

fn rest_of_block<'a>(tokens: &mut impl Iterator<Item = Token<'a>>) -> Vec<Token<'a>> {
    rest_of_group(tokens, "{", "}")
}

/// The tokens up to the bracket that closes the one just read, without their attributes.
fn rest_of_group<'a>(
    tokens: &mut impl Iterator<Item = Token<'a>>,
    open: &str,
    close: &str,
) -> Vec<Token<'a>> {
    let mut group = Vec::new();
    let mut depth = 1;
    while let Some(token) = tokens.next() {
        depth += i32::from(token.is(open)) - i32::from(token.is(close));
        if depth == 0 {
            break;
        }
        match token.is("__attribute__") && open == "{" {
            true => drop(attribute(tokens)),
            false => group.push(token),
        }
    }
    group
}
