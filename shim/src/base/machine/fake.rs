//! A machine in memory, of either platform.

use std::collections::BTreeMap;
use std::io;

use bstr::{BString, ByteSlice};

use super::{Answer, Kind, Machine};
use crate::base::os::Os;
use crate::base::path::Path;
use crate::testing::project_file;
use crate::testing::tree::{Node, Tree};

pub struct FakeMachine {
    os: Os,
    /// By folded path, each with its name as written.
    nodes: BTreeMap<Vec<BString>, (BString, Node)>,
    variables: BTreeMap<BString, (BString, BString)>,
}

impl FakeMachine {
    pub fn new(os: Os) -> Self {
        Self {
            os,
            nodes: BTreeMap::new(),
            variables: BTreeMap::new(),
        }
    }

    /// A machine with fixtures from `inputs/installs`, named with spaces between.
    pub fn with(fixtures: &str) -> Self {
        let os = if fixtures.starts_with("windows") {
            Os::Windows
        } else {
            Os::Linux
        };
        let add = |machine: Self, name: &str| {
            machine.and(&project_file(&format!("inputs/installs/{name}.tree")))
        };
        fixtures.split_whitespace().fold(Self::new(os), add)
    }

    /// Adds manifest lines, which may also be parted by `;;`. `env OWN = path` places the running program.
    pub fn and(mut self, manifest: &str) -> Self {
        let tree = Tree::parse(&manifest.replace(";;", "\n"));
        for (path, node) in tree.nodes {
            self.insert(&path, node);
        }
        for (name, value) in tree.variables {
            self.variables
                .insert(self.os.fold(name.as_bytes()), (name.into(), value.into()));
        }
        self
    }

    pub fn insert(&mut self, path: &str, node: Node) {
        let names = self.names(path.as_bytes());
        for end in 1..names.len() {
            self.nodes
                .entry(self.key(&names[..end]))
                .or_insert((names[end - 1].clone(), Node::Folder));
        }
        self.nodes
            .insert(self.key(&names), (names[names.len() - 1].clone(), node));
    }

    fn names(&self, path: &[u8]) -> Vec<BString> {
        path.split(|&byte| self.os.is_separator(byte))
            .filter(|it| !it.is_empty() && *it != b".")
            .map(BString::from)
            .collect()
    }

    fn key(&self, names: &[BString]) -> Vec<BString> {
        names.iter().map(|name| self.os.fold(name)).collect()
    }

    fn follow(&self, path: &Path) -> Option<Vec<BString>> {
        let mut pending = self.names(path.within(&self.current_folder()?).text());
        let mut done: Vec<BString> = Vec::new();
        for _ in 0..200 {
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
                done.truncate(if target.starts_with('/') {
                    0
                } else {
                    done.len() - 1
                });
                pending.splice(0..0, self.names(target.as_bytes()));
            }
        }
        None
    }

    fn node(&self, path: &Path) -> Option<&Node> {
        let names = self.follow(path)?;
        if names.is_empty() {
            Some(&Node::Folder)
        } else {
            Some(&self.nodes.get(&self.key(&names))?.1)
        }
    }
}

impl Machine for FakeMachine {
    fn os(&self) -> Os {
        self.os
    }

    fn raw_variable(&self, name: &str) -> Option<BString> {
        Some(
            self.variables
                .get(&self.os.fold(name.as_bytes()))?
                .1
                .clone(),
        )
    }

    fn variables(&self) -> Vec<(BString, BString)> {
        self.variables.values().cloned().collect()
    }

    fn own_path(&self) -> Option<Path> {
        let default = if self.os.is_windows() {
            r"C:\tools\bin\hipcc.exe"
        } else {
            "/tools/bin/hipcc"
        };
        Some(Path::new(
            self.os,
            self.raw_variable("OWN").unwrap_or(default.into()),
        ))
    }

    fn current_folder(&self) -> Option<Path> {
        Some(Path::new(
            self.os,
            if self.os.is_windows() { r"C:\" } else { "/" },
        ))
    }

    fn kind(&self, path: &Path) -> Option<Kind> {
        Some(match self.node(path)? {
            Node::File(_) => Kind::File,
            Node::Program => Kind::Program,
            _ => Kind::Folder,
        })
    }

    fn same_file(&self, first: &Path, second: &Path) -> bool {
        self.resolve(first)
            .is_some_and(|first| Some(first) == self.resolve(second))
    }

    fn resolve(&self, path: &Path) -> Option<Path> {
        let names = self.follow(path)?;
        let text = if self.os.is_windows() {
            bstr::join("\\", names)
        } else {
            [b"/".to_vec(), bstr::join("/", names)].concat()
        };
        Some(Path::new(self.os, text))
    }

    fn list(&self, folder: &Path) -> Vec<BString> {
        let Some(key) = self.follow(folder).map(|names| self.key(&names)) else {
            return Vec::new();
        };
        let below = self
            .nodes
            .range(key.clone()..)
            .take_while(|(other, _)| other.starts_with(&key));
        below
            .filter(|(other, _)| other.len() == key.len() + 1)
            .map(|(_, (name, _))| name.clone())
            .collect()
    }

    fn read_stream(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        match self.node(path) {
            Some(Node::File(bytes)) => Ok(bytes[..bytes.len().min(limit)].to_vec()),
            _ => Err(io::Error::other("not a readable file")),
        }
    }

    /// A program answers with the file `<program>.stdout`, if there is one.
    fn ask(&self, program: &Path, _: &[BString]) -> Option<Answer> {
        let stdout = self
            .read_stream(&Path::new(self.os, format!("{program}.stdout")), usize::MAX)
            .ok()?;
        Some(Answer {
            success: true,
            stdout: stdout.into(),
            stderr: BString::default(),
        })
    }

    fn find_program(&self, name: &[u8]) -> Option<Path> {
        let machine: &dyn Machine = self;
        let file = self.os.program(name.to_str().ok()?);
        machine
            .path_list("PATH")
            .iter()
            .map(|folder| folder.join(&file))
            .find(|path| machine.is_program(path))
    }
}
