//! Decides whether code means the same from a precompiled header as it does from its text.
//!
//! A precompiled header holds the syntax tree, but not all that clang keeps beside it: the state of
//! pragmas, the numbers of lambdas, which GPU variables the host uses, errors that wait for a call. So
//! only *plain* code is accepted, which cannot depend on that state: types, and C-like functions and
//! variables. Each pragma, attribute and bracket has to be one that is known to be plain.

use std::collections::HashSet;

use bstr::ByteSlice;

use crate::clang::tokens::is_name;

/// Pragmas that affect only the next statement, or whose state is stored in the precompiled header.
const PRAGMAS: &[&str] = &[
    "unroll",
    "nounroll",
    "clang loop",
    "GCC diagnostic",
    "clang diagnostic",
];

/// Attributes that affect only their own declaration.
const ATTRIBUTES: &str = "access aligned alloc_align alloc_size always_inline artificial cold const \
    deprecated ext_vector_type fallthrough format format_arg gnu_inline hot leaf malloc may_alias \
    maybe_unused mode nodiscard noinline nonnull nonstring noreturn nothrow packed pure \
    returns_nonnull returns_twice sentinel unused vector_size visibility warn_unused_result";

/// After one of these keywords, `[` starts a lambda rather than a subscript.
const BEFORE_EXPRESSIONS: &str = "return throw case else do delete sizeof co_await co_return co_yield \
    and or not xor compl bitand bitor not_eq and_eq or_eq xor_eq __extension__ __real__ __imag__";

/// What may follow a subscript, and never a lambda's captures.
const AFTER_SUBSCRIPTS: &[u8] = b";,)]=.+*/%&|^?:!>";

/// The first token that is not plain, and the construct that it starts.
pub(super) struct Objection {
    pub position: usize,
    pub what: &'static str,
}

pub(super) fn is_plain_pragma(text: &[u8]) -> bool {
    let words = bstr::join(" ", text.fields_with(char::is_whitespace));
    PRAGMAS.iter().any(|it| words.starts_with_str(it))
}

/// The tokens are preprocessed, and have no directives among them.
pub(super) fn first_objection(tokens: &[&[u8]]) -> Option<Objection> {
    let mut reader = Reader {
        tokens,
        tables: HashSet::new(),
        table_name_at: 0,
    };
    (0..tokens.len()).find_map(|position| {
        let what = reader.check(position).err()?;
        Some(Objection { position, what })
    })
}

type Verdict = Result<(), &'static str>;

struct Reader<'a> {
    tokens: &'a [&'a [u8]],
    /// The constant arrays on the GPU. They are plain for as long as nothing uses them.
    tables: HashSet<&'a [u8]>,
    /// The position of the name in the latest table's declaration.
    table_name_at: usize,
}

impl<'a> Reader<'a> {
    fn at(&self, position: usize) -> &'a [u8] {
        self.tokens.get(position).copied().unwrap_or_default()
    }

    fn check(&mut self, position: usize) -> Verdict {
        let (token, next) = (self.at(position), self.at(position + 1));
        match token {
            b"template" => Err("a template"),
            b"__attribute__" | b"__attribute" => self.check_attributes(position, position + 2),
            b"__declspec" | b"__pragma" => Err("an extension of Microsoft's"),
            b"[" => self.check_bracket(position),
            b"<" if next == b":" && !is_name(self.at(position + 3)) => Err("a digraph"),
            // A constexpr function is implicitly both a host and a device function.
            b"constexpr" | b"consteval" if self.at(self.end_of_name(position)) == b"(" => {
                Err("a constexpr function")
            }
            [.., b'R'] if next.starts_with(b"\"") => Err("a raw string"),
            _ if position > self.table_name_at && self.tables.contains(token) => {
                Err("a use of a GPU variable")
            }
            _ => Ok(()),
        }
    }

    /// `list` is the position of the bracket that opens the attribute list.
    fn check_attributes(&mut self, start: usize, list: usize) -> Verdict {
        let end = self.closing(list);
        let mut position = list + 1;
        while position < end {
            match self.at(position).trim_with(|it| it == '_') {
                b"(" => position = self.closing(position),
                b"," | b":" | b"gnu" | b"clang" => {}
                b"device" => self.check_device_declaration(start)?,
                name if is_among(ATTRIBUTES, name) => {}
                _ => return Err("an attribute that is not known to be plain"),
            }
            position += 1;
        }
        Ok(())
    }

    fn check_device_declaration(&mut self, attribute: usize) -> Verdict {
        let end = self.end_of_name(attribute);
        let name = self.at(end - 1);
        let after = self.closing(end) + 1;
        let is_defined_function = self.at(end) == b"(" && self.at(after) == b"{";
        if is_defined_function && is_name(name) && self.has_type_before(end - 1) {
            return Ok(());
        }
        let is_constant = self.at(attribute.wrapping_sub(1)) == b"const";
        let has_list = self.at(end) == b"[" && self.at(after) == b"=" && self.at(after + 1) == b"{";
        if !(is_constant && has_list && self.at(self.closing(after + 1) + 1) == b";") {
            return Err("a GPU variable, or a GPU function without its body");
        }
        self.tables.insert(name);
        self.table_name_at = end - 1;
        Ok(())
    }

    /// Tells `T f(int) {` from the variable `T (x) {`.
    fn has_type_before(&self, name: usize) -> bool {
        let before = self.at(name.wrapping_sub(1));
        let is_specifier = is_among("static inline const volatile extern unsigned", before);
        matches!(before, b"*" | b"&" | b">") || (is_name(before) && !is_specifier)
    }

    fn check_bracket(&mut self, position: usize) -> Verdict {
        let before = self.at(position.wrapping_sub(1));
        if self.at(position + 1) == b"[" {
            return self.check_attributes(position, position + 1);
        }
        let follows_name = is_name(before) && !is_among(BEFORE_EXPRESSIONS, before);
        let is_subscript = match (before, self.at(self.closing(position) + 1)) {
            // A second subscript, or the inner bracket of a `[[` that was already checked as attributes.
            (b"[" | b"]", _) => true,
            (b")", [after]) => AFTER_SUBSCRIPTS.contains(after),
            _ => follows_name,
        };
        is_subscript.then_some(()).ok_or("a lambda")
    }

    /// The token after the name that a declaration declares.
    fn end_of_name(&self, mut position: usize) -> usize {
        loop {
            match self.at(position) {
                b"__attribute__" | b"__attribute" => position = self.closing(position + 1),
                b"(" | b"[" | b"{" | b"=" | b";" | b"," | b"" => return position,
                _ => {}
            }
            position += 1;
        }
    }

    /// The bracket that closes the one at the position.
    fn closing(&self, opening: usize) -> usize {
        let mut depth = 0;
        let closes = |position: &usize| {
            match self.at(*position) {
                b"(" | b"[" | b"{" => depth += 1,
                b")" | b"]" | b"}" => depth -= 1,
                _ => {}
            }
            depth <= 0
        };
        (opening..self.tokens.len())
            .find(closes)
            .unwrap_or(self.tokens.len())
    }
}

fn is_among(words: &str, token: &[u8]) -> bool {
    words
        .split_whitespace()
        .any(|word| word.as_bytes() == token)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clang::tokens::tokens;

    fn objection_to(code: &str) -> Option<&'static str> {
        let code = code.replace("GPU", "__attribute__((device))");
        let tokens: Vec<&[u8]> = tokens(code.as_bytes()).collect();
        first_objection(&tokens).map(|it| it.what)
    }

    #[test]
    fn types_functions_and_unused_tables_are_plain() {
        for code in [
            "struct s { int a[2][3]; } __attribute__((__packed__, aligned(8)));",
            "[[noreturn]] void f(char *words[]); constexpr int n = sizeof(int);",
            "static inline int f(int *p) { return (p + 1)[0] + p[1]; }",
            "static GPU inline __attribute__((always_inline)) unsigned int f(int a) { return a; }",
            "static const GPU int table[2] = { 1, 2 }; int other;",
        ] {
            assert_eq!(objection_to(code), None, "{code}");
        }
    }

    #[test]
    fn all_else_is_not() {
        for code in [
            "template <class T> T f(T);",
            "static __attribute__((constant)) float x;",
            "static GPU float x;",
            "static GPU float x(1);",
            "static GPU T (x){1};",
            "GPU int f();",
            "static const GPU int table[1] = { 1 }; const int *p = table;",
            "static const GPU int table[1] = { 1 }, other[1] = { 2 };",
            "__attribute__((host)) GPU int f() {}",
            "__attribute__((global)) void k();",
            "[[clang::new_thing]] int x;",
            "constexpr int f() { return 1; }",
            "auto f = [] { return 1; };",
            "int x = (int)[]() { return 1; }();",
            "int x = not [] { return 1; }();",
            "auto f = <::> { return 1; };",
        ] {
            assert!(objection_to(code).is_some(), "{code}");
        }
    }
}
