//! A machine in memory, of either operating system.

use std::collections::BTreeMap;
use std::io;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use bstr::{BString, ByteSlice};

use super::project::project_file;
use super::tree::{Node, Tree};
use crate::base::{Os, Path, diagnostic};
use crate::machine::environment::Environment;
use crate::machine::probe::{Answer, SupportFile};
use crate::machine::settings::Settings;
use crate::machine::{Machine, NodeKind, Probe};

/// More steps than any path of a fixture takes, so a loop of links ends.
const MAX_STEPS: usize = 200;

pub(crate) struct FakeMachine {
    os: Os,
    /// By folded path, each with its name as written.
    nodes: BTreeMap<Vec<BString>, (BString, Node)>,
    /// By folded name, each with its name as written.
    variables: BTreeMap<BString, (BString, BString)>,
    settings: OnceLock<Settings>,
    lookups: AtomicUsize,
}

impl FakeMachine {
    pub(crate) fn new(os: Os) -> Self {
        Self {
            os,
            nodes: BTreeMap::new(),
            variables: BTreeMap::new(),
            settings: OnceLock::new(),
            lookups: AtomicUsize::new(0),
        }
    }

    /// A machine with fixtures from `inputs/installs`, named with spaces between.
    pub(crate) fn with(fixtures: &str) -> Self {
        let is_windows = fixtures.starts_with("windows");
        let mut machine = Self::new(if is_windows { Os::Windows } else { Os::Linux });
        for name in fixtures.split_whitespace() {
            machine = machine.and(&project_file(&format!("inputs/installs/{name}.tree")));
        }
        machine
    }

    /// Adds manifest lines. `;;` also ends a line, and `env OWN = path` places the running program.
    pub(crate) fn and(mut self, manifest: &str) -> Self {
        let tree = Tree::parse(&manifest.replace(";;", "\n"));
        for (path, node) in tree.nodes {
            self.insert(&path, node);
        }
        for (name, value) in tree.variables {
            let key = self.os.fold(name.as_bytes());
            self.variables.insert(key, (name.into(), value.into()));
        }
        self.settings.take();
        self
    }

    pub(crate) fn insert(&mut self, path: &str, node: Node) {
        let names = self.names(path.as_bytes());
        for end in 1..names.len() {
            let dir = (names[end - 1].clone(), Node::Dir);
            self.nodes.entry(self.key(&names[..end])).or_insert(dir);
        }
        let name = names[names.len() - 1].clone();
        self.nodes.insert(self.key(&names), (name, node));
    }

    /// How many paths have been looked at, each of which would be a system call or more.
    pub(crate) fn lookups(&self) -> usize {
        self.lookups.load(Ordering::Relaxed)
    }

    fn names(&self, path: &[u8]) -> Vec<BString> {
        path.split(|&byte| self.os.is_separator(byte))
            .filter(|name| !name.is_empty() && *name != b".")
            .map(BString::from)
            .collect()
    }

    fn key(&self, names: &[BString]) -> Vec<BString> {
        names.iter().map(|name| self.os.fold(name)).collect()
    }

    /// The names of the path that is left once every link is followed.
    fn follow(&self, path: &Path) -> Option<Vec<BString>> {
        self.lookups.fetch_add(1, Ordering::Relaxed);
        let mut pending = self.names(path.within(&self.current_dir()?).text());
        let mut done: Vec<BString> = Vec::new();
        for _ in 0..MAX_STEPS {
            if pending.is_empty() {
                return Some(done);
            }
            let name = pending.remove(0);
            if name == ".." {
                done.pop();
                continue;
            }
            done.push(name);
            if let (_, Node::Link(target)) = self.nodes.get(&self.key(&done))? {
                done.pop();
                if target.starts_with('/') {
                    done.clear();
                }
                pending.splice(0..0, self.names(target.as_bytes()));
            }
        }
        None
    }

    fn node(&self, path: &Path) -> Option<&Node> {
        let names = self.follow(path)?;
        if names.is_empty() {
            return Some(&Node::Dir);
        }
        let (_, node) = self.nodes.get(&self.key(&names))?;
        Some(node)
    }
}

impl Environment for FakeMachine {
    fn get(&self, name: &str) -> Option<BString> {
        let (_, value) = self.variables.get(&self.os.fold(name.as_bytes()))?;
        Some(value.clone())
    }

    fn all(&self) -> Vec<(BString, BString)> {
        self.variables.values().cloned().collect()
    }
}

impl Machine for FakeMachine {
    fn os(&self) -> Os {
        self.os
    }

    fn settings(&self) -> &Settings {
        self.settings.get_or_init(|| Settings::read(self.os, self))
    }

    fn environment(&self) -> &dyn Environment {
        self
    }

    fn own_path(&self) -> Option<Path> {
        let default = match self.os {
            Os::Linux => "/tools/bin/hipcc",
            Os::Windows => r"C:\tools\bin\hipcc.exe",
        };
        Some(Path::new(
            self.os,
            self.get("OWN").unwrap_or(default.into()),
        ))
    }

    fn current_dir(&self) -> Option<Path> {
        let root = if self.os.is_windows() { r"C:\" } else { "/" };
        Some(Path::new(self.os, root))
    }

    fn kind(&self, path: &Path) -> Option<NodeKind> {
        Some(match self.node(path)? {
            Node::File(_) => NodeKind::File,
            Node::Program => NodeKind::Program,
            _ => NodeKind::Dir,
        })
    }

    fn modified(&self, _: &Path) -> Option<std::time::SystemTime> {
        None
    }

    fn same_file(&self, first: &Path, second: &Path) -> bool {
        let first = self.resolve(first);
        first.is_some() && first == self.resolve(second)
    }

    fn resolve(&self, path: &Path) -> Option<Path> {
        let names = self.follow(path)?;
        let text = match self.os {
            Os::Linux => [b"/".to_vec(), bstr::join("/", names)].concat(),
            Os::Windows => bstr::join("\\", names),
        };
        Some(Path::new(self.os, text))
    }

    fn list(&self, dir: &Path) -> Vec<BString> {
        let Some(names) = self.follow(dir) else {
            return Vec::new();
        };
        let key = self.key(&names);
        let from_here = self.nodes.range(key.clone()..);
        let below = from_here.take_while(|(other, _)| other.starts_with(&key));
        let children = below.filter(|(other, _)| other.len() == key.len() + 1);
        children.map(|(_, (name, _))| name.clone()).collect()
    }

    fn read_stream(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        match self.node(path) {
            Some(Node::File(bytes)) => Ok(bytes[..bytes.len().min(limit)].to_vec()),
            _ => Err(io::Error::other("not a readable file")),
        }
    }

    fn on_disk(&self, _: &Path) -> Option<Path> {
        None
    }

    fn find_program(&self, name: &[u8]) -> Option<Path> {
        let file = self.os.program(name.to_str().ok()?);
        let dirs = self.settings().search_path.iter();
        let mut paths = dirs.map(|dir| dir.join(&file));
        paths.find(|path| self.kind(path) == Some(NodeKind::Program))
    }
}

impl Probe for FakeMachine {
    fn provide(&self, file: &SupportFile) -> diagnostic::Result<Path> {
        Ok(Path::new(self.os, "/support").join(file.purpose))
    }

    /// A program answers with the file `<program>.stdout`, if there is one.
    fn ask(&self, program: &Path, _: &[BString]) -> Option<Answer> {
        let file = Path::new(self.os, format!("{program}.stdout"));
        Some(Answer {
            success: true,
            stdout: self.read_stream(&file, usize::MAX).ok()?.into(),
            stderr: BString::default(),
        })
    }
}
