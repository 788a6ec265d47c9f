//! One command of a compile database.

use bstr::{BString, ByteSlice};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::base::{Diagnostic, Os, Path, Result};
use crate::machine::Machine;

/// It stays a map, so that fields we do not know keep their values and their order.
#[derive(Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct CompileCommand(Map<String, Value>);

impl CompileCommand {
    pub(super) fn new(dir: &Path, file: &Path, command: &[BString]) -> Result<Self> {
        let mut entry = Self::default();
        for (field, path) in [("directory", dir), ("file", file)] {
            entry.0.insert(field.to_owned(), string(path.text())?);
        }
        entry.set_command(command)?;
        Ok(entry)
    }

    pub(super) fn text(&self, field: &str) -> Option<&str> {
        self.0.get(field)?.as_str()
    }

    /// Where the command runs. `base` is the database's directory.
    pub(super) fn dir(&self, machine: &dyn Machine, base: &Path) -> Path {
        match self.text("directory") {
            Some(dir) => machine.path(dir).within(base),
            None => base.clone(),
        }
    }

    /// The file that it compiles, with links resolved.
    pub(super) fn file(&self, machine: &dyn Machine, base: &Path) -> Option<Path> {
        let file = machine.path(self.text("file")?);
        machine.resolve(&file.within(&self.dir(machine, base)))
    }

    pub(super) fn words(&self, os: Os) -> Result<Vec<BString>> {
        let word = |value: &Value| value.as_str().map(BString::from);
        let words = match (self.0.get("arguments"), self.text("command")) {
            (Some(Value::Array(words)), _) => words.iter().map(word).collect(),
            (None, Some(command)) => os.split_shell_words(command.as_bytes()),
            _ => None,
        };
        let message = "an entry needs \"arguments\" as a list of strings, \
                       or a \"command\" with its quotes closed";
        words.ok_or_else(|| Diagnostic::new(message))
    }

    pub(super) fn set_command(&mut self, command: &[BString]) -> Result<()> {
        let arguments: Result<Value> = command.iter().map(|word| string(word)).collect();
        self.0.insert("arguments".to_owned(), arguments?);
        self.0.shift_remove("command");
        Ok(())
    }
}

fn string(word: &[u8]) -> Result<Value> {
    let text = word.to_str().map(Value::from);
    text.map_err(|_| Diagnostic::new("the command is not UTF-8, so JSON cannot hold it"))
}
