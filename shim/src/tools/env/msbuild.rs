//! An MSBuild property sheet.

use bstr::BString;

use super::escape;
use super::format::{TITLE, fill};
use super::pins::Pins;
use crate::machine::vars;

const NAMESPACE: &str = "http://schemas.microsoft.com/developer/msbuild/2003";

const EXPORT: &str = r#"    <BuildMacro Include="NAME">
      <Value>$(NAME)</Value>
      <EnvironmentVariable>true</EnvironmentVariable>
    </BuildMacro>"#;

pub(super) fn property_sheet(pins: &Pins) -> Vec<BString> {
    let mut lines: Vec<BString> = vec![
        r#"<?xml version="1.0"?>"#.into(),
        format!("<!-- {TITLE} -->").into(),
        format!(r#"<Project ToolsVersion="4.0" xmlns="{NAMESPACE}">"#).into(),
        r#"  <PropertyGroup Label="UserMacros">"#.into(),
        property("HipRoot", pins.hip.text()),
        property("RocmRoot", pins.root.text()),
        property("HipCompiler", pins.program("hipcc").text()),
        property(pins.platform.msbuild_property, pins.compiler.text()),
    ];
    if let Some(version) = &pins.version {
        let release = format!("{}.{}", version.major, version.minor);
        lines.push(property("HipVersion", version.to_string()));
        lines.push(property("HipRelease", release));
    }
    lines.push(property(vars::HIP_PLATFORM, pins.platform.name));
    for (name, path) in &pins.variables {
        lines.push(property(name, path.text()));
    }
    lines.push("  </PropertyGroup>\n  <ItemGroup>".into());
    for name in pins.variable_names() {
        lines.push(fill(EXPORT, name, b""));
    }
    lines.push("  </ItemGroup>\n</Project>".into());
    lines
}

fn property(name: &str, value: impl AsRef<[u8]>) -> BString {
    fill(
        "    <NAME>VALUE</NAME>",
        name,
        &escape::msbuild(value.as_ref()),
    )
}
