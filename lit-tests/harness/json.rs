//! The `json` tool: prints values of the document on standard input, on one line.
//!
//! A path is keys or indices joined by dots, and `*` stands for all of them: `parts.*.path`.

use std::io;

use serde_json::Value;

use crate::Outcome;

pub fn main(paths: &[String]) -> Outcome {
    let document = serde_json::from_reader(io::stdin().lock());
    let document: Value = document.map_err(|error| format!("json: {error}"))?;
    println!("{}", query(&document, paths)?);
    Ok(())
}

/// Strings are shown bare, and other values as JSON. A path that leads nowhere is an error.
pub fn query(document: &Value, paths: &[String]) -> Outcome<String> {
    let mut words = Vec::new();
    for path in paths {
        let values = follow(document, path);
        let values = values.ok_or_else(|| format!("json: no {path} in {document:#}"))?;
        for value in values {
            match value {
                Value::String(text) => words.push(text.clone()),
                other => words.push(other.to_string()),
            }
        }
    }
    Ok(words.join(" "))
}

fn follow<'a>(document: &'a Value, path: &str) -> Option<Vec<&'a Value>> {
    let mut reached = vec![document];
    for step in path.split('.') {
        let mut next = Vec::new();
        for value in reached {
            match (value, step) {
                (Value::Array(items), "*") => next.extend(items),
                (Value::Object(fields), "*") => next.extend(fields.values()),
                (Value::Array(items), index) => next.push(items.get(index.parse::<usize>().ok()?)?),
                (_, key) => next.push(value.get(key)?),
            }
        }
        reached = next;
    }
    (!reached.is_empty()).then_some(reached)
}
