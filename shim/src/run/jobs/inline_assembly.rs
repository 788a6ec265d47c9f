//! Finds inline assembly that reads a file, which only code generation does.
//!
//! It is looked for in the bitcode, since macros may put it together from anywhere. LLVM writes such
//! text with each character as two groups of six bits, starting at any bit.

/// How `.incbin` and `.include` start.
const DIRECTIVE: &[u8] = b".inc";
const BITS_PER_CHARACTER: usize = 12;

pub fn may_read_files(bitcode: &[u8]) -> bool {
    let pattern = encoded(DIRECTIVE.iter().copied());
    let case_bits = pattern ^ encoded(DIRECTIVE.iter().map(u8::to_ascii_uppercase));
    let mask = ((1 << (DIRECTIVE.len() * BITS_PER_CHARACTER)) - 1) & !case_bits;
    let mut window: u64 = 0;
    bitcode.iter().any(|&byte| {
        window = window >> 8 | u64::from(byte) << 56;
        (0..8).any(|shift| (window >> shift ^ pattern) & mask == 0)
    })
}

/// The first group has five bits of the character, and one that says that another group follows.
fn encoded(text: impl DoubleEndedIterator<Item = u8>) -> u64 {
    let groups = text.map(u64::from).map(|it| it & 31 | 32 | (it >> 5) << 6);
    groups
        .rev()
        .fold(0, |bits, character| bits << BITS_PER_CHARACTER | character)
}
