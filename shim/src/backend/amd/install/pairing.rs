//! Chooses clang and the device libraries together, since bitcode needs an LLVM that can read it.

use super::bitcode;
use super::bitcode::Bitcode;
use super::request::Request;
use super::{Part, Trail, failure};
use crate::base::diagnostic::Result;
use crate::base::machine::Machine;
use crate::base::origin::Sourced;
use crate::clang::program::Clang;
use crate::hip::candidates::Search;

pub struct Pairing<'a> {
    machine: &'a dyn Machine,
    request: &'a Request,
    pub trail: &'a mut Trail,
    /// The device libraries that the compiler is chosen for.
    guide: Option<Bitcode>,
    /// A compiler too old for them. It still serves commands that need no device libraries.
    too_old: Option<Clang>,
}

impl<'a> Pairing<'a> {
    pub fn new(machine: &'a dyn Machine, request: &'a Request, trail: &'a mut Trail) -> Self {
        let guide = match (&request.bitcode, &request.rocm) {
            (Some(folder), _) => Bitcode::at(machine, folder.clone()),
            (None, Some(root)) => Bitcode::all_in(machine, root).next(),
            (None, None) => None,
        };
        Self {
            machine,
            request,
            trail,
            guide,
            too_old: None,
        }
    }

    /// The compiler that the user's settings lead to, if they lead to one.
    pub fn named_clang(&mut self) -> Option<Result<Clang>> {
        let (machine, request) = (self.machine, self.request);
        if let Some(folder) = &request.clang {
            return Some(self.pinned_clang(folder));
        }
        if let Some(clang) = request
            .rocm
            .as_ref()
            .and_then(|root| self.clang_inside(root, self.wanted()))
        {
            return Some(Ok(clang));
        }
        let root = request.hip.as_ref()?;
        let alone = request.rocm.is_none() && request.bitcode.is_none();
        let own_bitcode = alone
            .then(|| Bitcode::all_in(machine, root).next())
            .flatten();
        let clang = self.clang_inside(
            root,
            own_bitcode
                .as_ref()
                .map_or(self.wanted(), |bitcode| bitcode.llvm),
        )?;
        self.guide = self.guide.take().or(own_bitcode);
        Some(Ok(clang))
    }

    pub fn finish(
        mut self,
        search: &Search,
        named_clang: Option<Result<Clang>>,
        rocm: Option<&Sourced>,
    ) -> (Result<Clang>, Result<Bitcode>) {
        let clang = named_clang.unwrap_or_else(|| self.discover_clang(search, rocm));
        let bitcode = self
            .find_bitcode(search, rocm, clang.as_ref().ok())
            .and_then(|bitcode| match &clang {
                Ok(clang) if !clang.reads(bitcode.llvm) => {
                    Err(failure::unreadable(self.machine, clang, &bitcode))
                }
                _ => Ok(bitcode),
            });
        (clang, bitcode)
    }

    fn wanted(&self) -> Option<u32> {
        self.guide.as_ref()?.llvm
    }

    fn pinned_clang(&mut self, folder: &Sourced) -> Result<Clang> {
        crate::base::advice::require_folder(self.machine, "clang", folder)?;
        let plain = Clang::plain_in(self.machine, folder);
        let clang = plain
            .or_else(|| self.choose(std::slice::from_ref(folder), self.wanted()))
            .or_else(|| self.too_old.take());
        match clang {
            Some(clang) if clang.is_us(self.machine) => {
                Err(failure::is_ourselves(self.machine, &clang))
            }
            Some(clang) => Ok(clang),
            None => Err(failure::not_in_folder(
                self.machine,
                "clang",
                folder,
                "clang++ or clang",
            )),
        }
    }

    fn discover_clang(&mut self, search: &Search, rocm: Option<&Sourced>) -> Result<Clang> {
        let request = self.request;
        if request.rocm.is_none() && request.bitcode.is_none() {
            self.guide = self.discover_bitcode(search, rocm);
        }
        let wanted = self.wanted();
        let discovered_root = rocm.filter(|_| request.rocm.is_none());
        discovered_root
            .and_then(|root| self.clang_inside(root, wanted))
            .or_else(|| self.clang_on_search_path(wanted))
            .or_else(|| {
                let root = self.guide.as_ref()?.folder.container()?.clone();
                self.clang_inside(&root, wanted)
            })
            .or_else(|| self.too_old.take())
            .ok_or_else(|| failure::no_clang(self.machine, self.trail, wanted))
    }

    fn clang_inside(&mut self, root: &Sourced, wanted: Option<u32>) -> Option<Clang> {
        let machine = self.machine;
        let found = wanted
            .and_then(|major| self.exact(&Clang::folders_in(machine, root, wanted), major, true))
            .or_else(|| self.choose(&Clang::folders_in(machine, root, None), wanted));
        if found.is_none() {
            self.trail
                .reject(Part::Clang, root, "no usable clang inside");
        }
        found
    }

    fn clang_on_search_path(&mut self, wanted: Option<u32>) -> Option<Clang> {
        let folders = Clang::search_path(self.machine);
        match wanted {
            Some(major) => self.exact(&folders, major, false),
            None => Clang::first_on_search_path(self.machine),
        }
        .or_else(|| self.choose(&folders, wanted))
    }

    /// The first clang of one major version, found without listing any folder. `trust_unknown` also
    /// accepts one whose version cannot be told, as is right for the compiler that an install ships.
    fn exact(&self, folders: &[Sourced], major: u32, trust_unknown: bool) -> Option<Clang> {
        let machine = self.machine;
        let fits = |clang: &Clang| {
            clang.major.map_or(trust_unknown, |own| own == major) && !clang.is_us(machine)
        };
        folders.iter().find_map(|folder| {
            Clang::plain_in(machine, folder)
                .filter(fits)
                .or_else(|| Clang::numbered_in(machine, folder, major).filter(fits))
        })
    }

    /// The nearest clang that can read the bitcode; the first one when its version is unknown.
    fn choose(&mut self, folders: &[Sourced], wanted: Option<u32>) -> Option<Clang> {
        let machine = self.machine;
        let mut usable = Vec::new();
        for clang in folders
            .iter()
            .flat_map(|folder| Clang::all_in(machine, folder))
        {
            if clang.is_us(machine) {
                self.trail
                    .reject(Part::Clang, &clang.program, "it is hipshim itself");
            } else if let Some(major) = wanted.filter(|_| !clang.reads(wanted)) {
                self.trail.reject(
                    Part::Clang,
                    &clang.program,
                    format!("too old for bitcode from LLVM {major}"),
                );
                if self
                    .too_old
                    .as_ref()
                    .is_none_or(|best| best.major < clang.major)
                {
                    self.too_old = Some(clang);
                }
            } else if wanted.is_none() {
                return Some(clang);
            } else {
                usable.push(clang);
            }
        }
        usable
            .into_iter()
            .min_by_key(|clang| clang.major.unwrap_or(u32::MAX))
    }

    fn find_bitcode(
        &mut self,
        search: &Search,
        rocm: Option<&Sourced>,
        clang: Option<&Clang>,
    ) -> Result<Bitcode> {
        const PART: &str = "ROCm device library";
        let (machine, request) = (self.machine, self.request);
        if let Some(folder) = &request.bitcode {
            crate::base::advice::require_folder(machine, PART, folder)?;
            return self
                .guide
                .take()
                .ok_or_else(|| failure::not_in_folder(machine, PART, folder, bitcode::MARKER));
        }
        if let Some(root) = &request.rocm {
            crate::base::advice::require_folder(machine, PART, root)?;
            if let Some(bitcode) = self.best_in(root, clang) {
                return Ok(bitcode);
            }
        }
        if let Some(clang) = clang {
            if let Some(bitcode) =
                Bitcode::all_with(machine, clang).find(|bitcode| clang.reads(bitcode.llvm))
            {
                return Ok(bitcode);
            }
            self.trail.reject(
                Part::Bitcode,
                &clang.program,
                "none installed with this clang",
            );
        }
        // An unreadable set is returned, not skipped: the next candidate's belongs to another release.
        let found = self
            .guide
            .take()
            .or_else(|| self.discover_bitcode(search, rocm));
        let found = found.ok_or_else(|| failure::no_bitcode(machine, self.trail))?;
        let is_exact = clang.is_none_or(|clang| clang.major == found.llvm);
        let better = found
            .folder
            .container()
            .filter(|_| !is_exact)
            .and_then(|root| self.best_in(root, clang));
        Ok(better.unwrap_or(found))
    }

    /// The set in a root that this clang's LLVM wrote, else the first that it reads.
    fn best_in(&mut self, root: &Sourced, clang: Option<&Clang>) -> Option<Bitcode> {
        let is_exact = |bitcode: &Bitcode| clang.is_none_or(|clang| clang.major == bitcode.llvm);
        if let Some(guide) = self.guide.as_ref().filter(|guide| is_exact(guide)) {
            return Some(guide.clone());
        }
        let mut readable = None;
        for bitcode in Bitcode::all_in(self.machine, root) {
            if is_exact(&bitcode) {
                return Some(bitcode);
            } else if clang.is_none_or(|clang| clang.reads(bitcode.llvm)) {
                readable.get_or_insert(bitcode);
            } else {
                self.trail
                    .reject(Part::Bitcode, &bitcode.folder, "too new for this clang");
            }
        }
        readable
    }

    /// The bitcode of the root that gave HIP, else of the first candidate, else of the named HIP root.
    fn discover_bitcode(&mut self, search: &Search, rocm: Option<&Sourced>) -> Option<Bitcode> {
        let machine = self.machine;
        let others = self
            .request
            .rocm
            .is_none()
            .then(|| search.candidates())
            .into_iter()
            .flatten();
        rocm.cloned()
            .into_iter()
            .chain(others)
            .chain(self.request.hip.clone())
            .find_map(|root| {
                let exists = machine.is_folder(&root.path);
                let found = exists
                    .then(|| Bitcode::all_in(machine, &root).next())
                    .flatten();
                if found.is_none() {
                    self.trail.reject(
                        Part::Bitcode,
                        &root,
                        if exists {
                            "no device libraries"
                        } else {
                            "no such folder"
                        },
                    );
                }
                found
            })
    }
}
