//! Follows the uses from each kernel. Code that none reaches does not count, as with clang.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use super::device_code::{Definition, Unit};
use super::tokens::tokens;
use super::{built_in, virtual_calls};

/// The files that nvcc has kept for one source and target.
pub(super) struct Kept {
    pub preprocessed: Vec<u8>,
    pub device_code: Vec<u8>,
    pub host_variables: Vec<u8>,
}

/// A use of something of the host's.
pub(super) struct HostUse<'a> {
    pub deed: Deed<'a>,
    /// In the device code.
    pub offset: usize,
    /// The function that has the use, its caller, and so on up to a kernel.
    pub users: Vec<&'a [u8]>,
}

pub(super) enum Deed<'a> {
    Calls(&'a [u8]),
    Names(&'a [u8]),
    /// A virtual function of this class.
    CallsVirtual(&'a [u8]),
}

/// The definitions that are reached from some starting ones. Each has the index of its first user in this list.
struct Reached<'u, 'a>(Vec<(&'u Definition<'a>, Option<usize>)>);

pub(super) fn first_host_use<'a>(kept: &'a Kept, unit: &Unit<'a>) -> Option<HostUse<'a>> {
    first_undeclared(kept, unit).or_else(|| first_virtual(&kept.device_code, unit))
}

fn first_undeclared<'a>(kept: &Kept, unit: &Unit<'a>) -> Option<HostUse<'a>> {
    let host_variables: HashSet<&[u8]> = tokens(&kept.host_variables).map(|it| it.text).collect();
    let intrinsics = LazyCell::new(|| built_in::in_nvccs_headers(&kept.preprocessed));
    // CUDA's own constants, such as `threadIdx`, are not declared either.
    let is_hosts = |name: &[u8], is_call: bool| match is_call || name.starts_with(b"_Z") {
        _ if unit.declares(name) => false,
        true => !built_in::is_always_there(name) && !intrinsics.contains(name),
        false => host_variables.contains(name),
    };
    Reached::from(unit, |it| it.is_root).find(|definition| {
        let mut uses = definition.uses.iter();
        let &(name, is_call) = uses.find(|(name, is_call)| is_hosts(name.text, *is_call))?;
        let deed = if is_call { Deed::Calls } else { Deed::Names };
        Some((deed(name.text), name.offset))
    })
}

/// Another file may derive from an abstract class whose constructor is here, so only kernels count.
fn first_virtual<'a>(source: &'a [u8], unit: &Unit<'a>) -> Option<HostUse<'a>> {
    let reached = Reached::from(unit, |it| it.is_kernel);
    let definitions = Vec::from_iter(reached.0.iter().map(|it| it.0));
    let tables = virtual_calls::Tables::of(source, unit, &definitions);
    reached.find(|definition| {
        let call = tables.first_empty_call(source, definition)?;
        Some((Deed::CallsVirtual(call.class), call.offset))
    })
}

impl<'u, 'a> Reached<'u, 'a> {
    fn from(unit: &'u Unit<'a>, is_start: fn(&Definition) -> bool) -> Self {
        let (starts, others): (Vec<_>, Vec<_>) =
            unit.definitions.iter().partition(|it| is_start(it));
        let mut unreached: HashMap<_, _> = others.into_iter().map(|it| (it.name, it)).collect();
        let mut reached = Vec::from_iter(starts.into_iter().map(|it| (it, None)));
        let mut next = 0;
        while let Some(&(user, _)) = reached.get(next) {
            let used = user
                .uses
                .iter()
                .filter_map(|(name, _)| unreached.remove(&Some(name.text)));
            reached.extend(used.map(|it| (it, Some(next))));
            next += 1;
        }
        Self(reached)
    }

    fn find(
        &self,
        fault_in: impl Fn(&Definition<'a>) -> Option<(Deed<'a>, usize)>,
    ) -> Option<HostUse<'a>> {
        self.0.iter().find_map(|place| {
            let (deed, offset) = fault_in(place.0)?;
            let way = std::iter::successors(Some(place), |it| self.0.get(it.1?));
            let users = way.filter_map(|it| it.0.name).collect();
            Some(HostUse {
                deed,
                offset,
                users,
            })
        })
    }
}
