//! `hipshim list`: every install, its versions, and which one is active.

use serde_json::{Value, json};

use crate::backend::vendor::Command;
use crate::base::Result;
use crate::cli::json::print_report;
use crate::machine::Machine;
use crate::process::streams::{print, print_error};
use crate::tools::toolchain::inventory::{Inventory, Row, Table};

pub(super) fn run(machine: &dyn Machine, as_json: bool) -> Result<()> {
    let inventory = Command::bare(machine)?.inventory(machine)?;
    if as_json {
        return print_report(&document(&inventory));
    }
    print(text(&inventory))?;
    // The list is most useful exactly when nothing is active, so that is no failure.
    if let Some(error) = inventory.error {
        print_error(error.render("hipshim", "warning"));
    }
    Ok(())
}

fn document(inventory: &Inventory) -> Value {
    let mut document = json!({});
    for table in &inventory.tables {
        let object = |row: &Row| {
            let mut object =
                json!({"root": row.root.path, "active": row.is_active, "layout": row.layout});
            for ((_, key), fact) in table.columns.iter().zip(&row.facts) {
                object[key] = fact.clone();
            }
            object["origin"] = json!(row.root.origin);
            object
        };
        document[table.key] = table.rows.iter().map(object).collect();
    }
    document["error"] = json!(inventory.error);
    document
}

pub(super) fn text(inventory: &Inventory) -> String {
    let tables: Vec<String> = inventory.tables.iter().map(table_text).collect();
    tables.join("\n")
}

fn table_text(table: &Table) -> String {
    let titles: Vec<&str> = table.columns.iter().map(|(title, _)| *title).collect();
    if table.rows.is_empty() {
        return format!("No {} install was found.\n", titles[0]);
    }
    let line = |mark: char, cells: &[&str], layout: &str, root: &str| {
        let mut line = format!("{mark} {:11}", cells[0]);
        for (cell, title) in cells.iter().zip(&titles).skip(1) {
            line += &format!(" {cell:0$}", title.len());
        }
        format!("{line} {layout:20} {root}\n")
    };
    let mut text = line(' ', &titles, "layout", "root");
    for row in &table.rows {
        let cells: Vec<String> = row.facts.iter().map(cell).collect();
        let cells: Vec<&str> = cells.iter().map(String::as_str).collect();
        let mark = if row.is_active { '*' } else { ' ' };
        text += &line(mark, &cells, row.layout, &row.root.path.to_string());
    }
    text
}

fn cell(fact: &Value) -> String {
    match fact {
        Value::Null => "?".to_owned(),
        Value::Bool(is_so) => if *is_so { "yes" } else { "no" }.to_owned(),
        Value::String(text) => text.clone(),
        number => number.to_string(),
    }
}
