//! How much memory there is for this process, within the limits of its cgroups.

use std::fs;
use std::path::Path;

/// Where one version of cgroups keeps its figures.
struct Controller {
    /// As `/proc/self/cgroup` names it.
    name: &'static str,
    mount: &'static str,
    limits: &'static [&'static str],
    usage: &'static str,
    /// The lines of `memory.stat` for the page cache, which counts as used but can be reclaimed.
    page_cache: [&'static str; 2],
}

const CONTROLLERS: [Controller; 2] = [
    Controller {
        name: "",
        mount: "sys/fs/cgroup",
        limits: &["memory.max", "memory.high"],
        usage: "memory.current",
        page_cache: ["active_file", "inactive_file"],
    },
    Controller {
        name: "memory",
        mount: "sys/fs/cgroup/memory",
        limits: &["memory.limit_in_bytes"],
        usage: "memory.usage_in_bytes",
        page_cache: ["total_active_file", "total_inactive_file"],
    },
];

/// In bytes.
#[derive(Clone, Copy)]
pub(crate) struct Memory {
    pub total: u64,
    pub available: u64,
}

impl Memory {
    /// `root` is the directory that holds `proc` and `sys`. `None` if neither gives any figures.
    pub(super) fn read(root: &Path) -> Option<Self> {
        let memberships = read(&root.join("proc/self/cgroup"));
        let groups = CONTROLLERS.iter().flat_map(|controller| {
            let group = controller.group_in(&memberships).map(Path::new);
            let dirs = group.into_iter().flat_map(Path::ancestors);
            dirs.filter_map(|dir| controller.memory_of(&root.join(controller.mount).join(dir)))
        });
        groups.chain(Self::of_system(root)).reduce(Self::least)
    }

    fn of_system(root: &Path) -> Option<Self> {
        let figures = read(&root.join("proc/meminfo"));
        Some(Self {
            total: figure(&figures, "MemTotal:")? * 1024,
            available: figure(&figures, "MemAvailable:")? * 1024,
        })
    }

    fn least(self, other: Self) -> Self {
        Self {
            total: self.total.min(other.total),
            available: self.available.min(other.available),
        }
    }
}

impl Controller {
    /// Each line is `NUMBER:CONTROLLERS:/GROUP`.
    fn group_in<'a>(&self, memberships: &'a str) -> Option<&'a str> {
        memberships.lines().find_map(|line| {
            let (_number, rest) = line.split_once(':')?;
            let (names, group) = rest.split_once(":/")?;
            names.split(',').any(|it| it == self.name).then_some(group)
        })
    }

    fn memory_of(&self, group: &Path) -> Option<Memory> {
        let number = |file: &&str| read(&group.join(file)).trim().parse::<u64>().ok();
        let total = self.limits.iter().filter_map(number).min()?;
        let statistics = read(&group.join("memory.stat"));
        let cached = self
            .page_cache
            .iter()
            .flat_map(|it| figure(&statistics, it));
        let used = number(&self.usage)?.saturating_sub(cached.sum());
        let available = total.saturating_sub(used);
        Some(Memory { total, available })
    }
}

/// The number after the name that starts a line.
pub(crate) fn figure(text: &str, name: &str) -> Option<u64> {
    text.lines().find_map(|line| {
        let mut words = line.split_whitespace();
        words.next().filter(|it| *it == name)?;
        words.next()?.parse().ok()
    })
}

fn read(file: &Path) -> String {
    fs::read_to_string(file).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::atomic;

    fn memory_with(files: &[(&str, &str)]) -> Option<(u64, u64)> {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in files {
            atomic::write(&root.path().join(name), text.as_bytes(), None).unwrap();
        }
        Memory::read(root.path()).map(|it| (it.total, it.available))
    }

    #[test]
    fn the_tightest_limit_counts_and_the_page_cache_is_free() {
        let system = ("proc/meminfo", "MemTotal:  8 kB\nMemAvailable:  4 kB\n");
        assert_eq!(memory_with(&[]), None);
        assert_eq!(memory_with(&[system]), Some((8192, 4096)));

        let version_2 = [
            system,
            ("proc/self/cgroup", "0::/job/step\n"),
            ("sys/fs/cgroup/job/step/memory.max", "max\n"),
            ("sys/fs/cgroup/job/memory.max", "1000\n"),
            ("sys/fs/cgroup/job/memory.current", "900\n"),
            ("sys/fs/cgroup/job/memory.stat", "inactive_file 200\n"),
        ];
        assert_eq!(memory_with(&version_2), Some((1000, 300)));

        let version_1 = [
            system,
            ("proc/self/cgroup", "5:cpu:/other\n4:memory:/job\n"),
            ("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "9000\n"),
            ("sys/fs/cgroup/memory/job/memory.usage_in_bytes", "8000\n"),
        ];
        assert_eq!(memory_with(&version_1), Some((8192, 1000)));
    }
}
