//! Finds the calls of `__hipRegisterFunction`. The last string that the code refers to before each
//! is a kernel's name.

use object::read::elf::{Rela, SectionHeader, Sym};
use object::{LittleEndian, SectionIndex, SymbolIndex, elf};

use super::sections::{Section, Sections, Visit};
use crate::fatbin::error::{Error, Result};
use crate::fatbin::region::Region;

const FUNCTION: &[u8] = b"__hipRegisterFunction\0";
const PART: &str = "the host's code";

/// The code that loads one call's arguments is shorter than this.
const ARGUMENTS_SIZE: usize = 96;
const PIECE_SIZE: u64 = 256 << 10;

const CALL: u8 = 0xe8;
const JUMP: u8 = 0xe9;
/// The opcode of an indirect branch. `TO_CALL` or `TO_JUMP` follows it.
const INDIRECT: u8 = 0xff;
const TO_CALL: u8 = 0x15;
const TO_JUMP: u8 = 0x25;
const WIDE: u8 = 0x48;
const LOAD_ADDRESS: u8 = 0x8d;
/// The ModR/M bytes of a RIP-relative `lea`. A 32-bit displacement follows.
const INTO_RCX: u8 = 0x0d;
const INTO_RDX: u8 = 0x15;
const MOVE_TO_ECX: u8 = 0xb9;
const MOVE_TO_EDX: u8 = 0xba;

/// What may precede the jump in an entry of the procedure linkage table: `endbr64`, and `bnd`.
const ENTRY_STARTS: [&[u8]; 3] = [b"\xf3\x0f\x1e\xfa\xf2", b"\xf3\x0f\x1e\xfa", b""];

pub(super) fn in_object(sections: &Sections, visit: Visit) -> Result<()> {
    let Sections { headers, table } = sections;
    let Some(function) = function_in(sections, elf::SHT_SYMTAB)? else {
        return Ok(());
    };
    let symbols = headers.check(table.symbols(LittleEndian, *headers, elf::SHT_SYMTAB))?;
    let string_of = |relocation: &elf::Rela64<LittleEndian>| {
        let index = symbol_of(relocation);
        let symbol = symbols.symbol(index).ok()?;
        let section = table
            .section(symbols.symbol_section(LittleEndian, symbol, index).ok()??)
            .ok()?;
        let is_relative = relocation.r_type(LittleEndian, false) == elf::R_X86_64_PC32;
        let addend = relocation
            .r_addend(LittleEndian)
            .wrapping_add(if is_relative { 4 } else { 0 });
        let offset = symbol.st_value(LittleEndian).wrapping_add_signed(addend);
        let holds_strings = section.sh_flags(LittleEndian).contains(elf::SHF_STRINGS);
        holds_strings.then(|| Some(sections.contents(section).ok()?.after(offset)))?
    };
    let mut total = 0;
    for section in table
        .iter()
        .filter(|it| it.sh_type(LittleEndian) == elf::SHT_RELA)
    {
        total = section.sh_size(LittleEndian).saturating_add(total);
        if total > headers.region().size() {
            return Err(Error::damaged("its relocations overlap"));
        }
        for run in sections
            .relocations(section)?
            .split_inclusive(|it| symbol_of(it) == function)
        {
            let is_call = run.last().is_some_and(|it| symbol_of(it) == function);
            let mut arguments = run.iter().rev().take(4).filter(|_| is_call);
            arguments
                .find_map(string_of)
                .into_iter()
                .try_for_each(&mut *visit)?;
        }
    }
    Ok(())
}

/// `has_fixed_addresses` is for a program that is not position-independent.
pub(super) fn in_linked(
    sections: &Sections,
    has_fixed_addresses: bool,
    visit: Visit,
) -> Result<()> {
    let (Some(slot), Some(strings)) = (
        slot_of_function(sections)?,
        sections.named(&[".rodata"]).next(),
    ) else {
        return Ok(());
    };
    let mut entry = None;
    for section in sections.named(&[".plt", ".plt.sec", ".plt.got"]) {
        for_each_branch(sections, section, &mut |code| {
            if code.indirect_target() == Some(slot) {
                let start = ENTRY_STARTS.iter().find(|it| code.before.ends_with(it));
                entry = Some(
                    code.address
                        .wrapping_sub(start.map_or(0, |it| it.len() as u64)),
                );
            }
            Ok(())
        })?;
    }
    for section in sections.named(&[".text", ".text.startup"]) {
        for_each_branch(sections, section, &mut |code| {
            let is_call = (entry.is_some() && code.direct_target() == entry)
                || code.indirect_target() == Some(slot);
            if !is_call {
                return Ok(());
            }
            let name = code
                .loaded_addresses(has_fixed_addresses)
                .find_map(|it| sections.at(strings, it));
            name.into_iter().try_for_each(&mut *visit)
        })?;
    }
    Ok(())
}

/// The GOT slot in which the loader puts the address of `__hipRegisterFunction`.
fn slot_of_function(sections: &Sections) -> Result<Option<u64>> {
    let Some(function) = function_in(sections, elf::SHT_DYNSYM)? else {
        return Ok(None);
    };
    for section in sections.named(&[".rela.plt", ".rela.dyn"]) {
        if let Some(found) = sections
            .relocations(section)?
            .iter()
            .find(|it| symbol_of(it) == function)
        {
            return Ok(Some(found.r_offset(LittleEndian)));
        }
    }
    Ok(None)
}

/// Finds the symbol `__hipRegisterFunction`. The string table is read whole, to avoid a read for each name.
fn function_in(sections: &Sections, kind: elf::SectionType) -> Result<Option<SymbolIndex>> {
    let Sections { headers, table } = sections;
    let symbols = headers.check(table.symbols(LittleEndian, *headers, kind))?;
    if symbols.string_section() == SectionIndex(0) {
        return Ok(None);
    }
    let names: Region =
        sections.contents(headers.check(table.section(symbols.string_section()))?)?;
    let names = names.read("the table of names", 0, names.size())?;
    let is_function = |symbol: &elf::Sym64<LittleEndian>| {
        let name = names.get(symbol.st_name(LittleEndian) as usize..);
        name.is_some_and(|it| it.starts_with(FUNCTION))
    };
    Ok(symbols.iter().position(is_function).map(SymbolIndex))
}

fn symbol_of(relocation: &elf::Rela64<LittleEndian>) -> SymbolIndex {
    SymbolIndex(relocation.r_sym(LittleEndian, false) as usize)
}

/// A place in the code that may be the start of a call or a jump.
struct Branch<'c> {
    address: u64,
    before: &'c [u8],
    rest: &'c [u8],
}

fn for_each_branch(
    sections: &Sections,
    section: &Section,
    visit: &mut dyn FnMut(Branch) -> Result<()>,
) -> Result<()> {
    let code = sections.contents(section)?;
    for start in (0..code.size()).step_by(PIECE_SIZE as usize) {
        let lead = start.min(ARGUMENTS_SIZE as u64);
        let size = (lead + PIECE_SIZE + 8).min(code.size() - (start - lead));
        let bytes = code.read(PART, start - lead, size)?;
        let end = bytes.len().min((lead + PIECE_SIZE) as usize);
        for at in (lead as usize..end).filter(|&at| Branch::may_start(&bytes[at..])) {
            visit(Branch {
                address: section
                    .sh_addr(LittleEndian)
                    .wrapping_add(start - lead + at as u64),
                before: &bytes[at.saturating_sub(ARGUMENTS_SIZE)..at],
                rest: &bytes[at..],
            })?;
        }
    }
    Ok(())
}

impl Branch<'_> {
    fn may_start(code: &[u8]) -> bool {
        matches!(code, [CALL | JUMP, ..] | [INDIRECT, TO_CALL | TO_JUMP, ..])
    }

    fn direct_target(&self) -> Option<u64> {
        let operand = self
            .rest
            .strip_prefix(&[CALL])
            .or(self.rest.strip_prefix(&[JUMP]))?;
        relative(self.address.wrapping_add(1), operand)
    }

    fn indirect_target(&self) -> Option<u64> {
        let operand = self.rest.strip_prefix(&[INDIRECT])?.get(1..)?;
        relative(self.address.wrapping_add(2), operand)
    }

    /// The addresses that the preceding code loads into `rcx` or `rdx`, which pass the kernel's name, nearest
    /// first. The new driver's loop over its table loads addresses that are not names.
    fn loaded_addresses(&self, are_fixed: bool) -> impl Iterator<Item = u64> {
        (0..self.before.len()).rev().filter_map(move |at| {
            let address = self.address.wrapping_sub((self.before.len() - at) as u64);
            match &self.before[at..] {
                [WIDE, LOAD_ADDRESS, INTO_RCX | INTO_RDX, operand @ ..] => {
                    relative(address.wrapping_add(3), operand)
                }
                [MOVE_TO_ECX | MOVE_TO_EDX, operand @ ..] if are_fixed => {
                    Some(u32::from_le_bytes(*operand.first_chunk()?).into())
                }
                _ => None,
            }
        })
    }
}

/// The target of a 32-bit relative operand at `address`. The displacement counts from the operand's end.
fn relative(address: u64, operand: &[u8]) -> Option<u64> {
    let distance = i32::from_le_bytes(*operand.first_chunk()?);
    Some(address.wrapping_add(4).wrapping_add_signed(distance.into()))
}
