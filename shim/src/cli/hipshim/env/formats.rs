//! The languages that `hipshim env` writes. In each, a path stays text.

use bstr::{BString, ByteSlice};

use super::{Format, Pins};
use crate::base::path::Path;

const TITLE: &str = "Made by hipshim env. It pins one ROCm install.";

pub fn write(format: Format, pins: &Pins) -> BString {
    let lines = match format {
        // `${X:+:$X}` adds no separator to an empty list: an empty entry would mean the current folder.
        Format::Sh => script(
            pins,
            "# TITLE",
            sh,
            "export NAME=VALUE",
            r#"export NAME=VALUE"${NAME:+:$NAME}""#,
        ),
        Format::Fish => script(
            pins,
            "# TITLE",
            fish,
            "set -gx NAME VALUE",
            "set -gx NAME VALUE (string match -rv '^$' -- $NAME)",
        ),
        Format::Powershell => {
            let prepend =
                "$env:NAME = @(VALUE, $env:NAME).Where({ $_ }) -join [IO.Path]::PathSeparator";
            script(pins, "# TITLE", powershell, "$env:NAME = VALUE", prepend)
        }
        Format::Lmod => script(
            pins,
            "-- TITLE\nfamily(\"hipshim\")",
            lua,
            r#"setenv("NAME", VALUE)"#,
            r#"prepend_path("NAME", VALUE)"#,
        ),
        Format::Tcl => script(
            pins,
            "#%Module1.0\n# TITLE",
            tcl,
            "setenv NAME VALUE",
            "prepend-path NAME VALUE",
        ),
        Format::Cmake => toolchain_file(pins),
        Format::Msbuild => property_sheet(pins),
    };
    crate::base::text::join_lines(lines).into()
}

/// The value goes in last, so that nothing in it is taken for a placeholder.
fn fill(template: &str, name: &str, value: &[u8]) -> BString {
    template
        .replace("NAME", name)
        .as_bytes()
        .replacen("VALUE", value, 1)
        .into()
}

fn script(
    pins: &Pins,
    header: &str,
    quote: fn(&[u8]) -> Vec<u8>,
    set: &str,
    prepend: &str,
) -> Vec<BString> {
    let line =
        |template: &str, (name, path): &(&str, Path)| fill(template, name, &quote(path.text()));
    let mut lines = vec![
        header.replace("TITLE", TITLE).into(),
        fill(set, "HIP_PLATFORM", &quote(b"amd")),
    ];
    lines.extend(pins.variables.iter().map(|pin| line(set, pin)));
    lines.extend(pins.prepended.iter().map(|pin| line(prepend, pin)));
    lines
}

/// Quotes a text, with a backslash before each of the special bytes.
fn escaped(text: &[u8], quote: u8, special: &[u8]) -> Vec<u8> {
    let escape = |byte: &u8| {
        (*byte == quote || *byte == b'\\' || special.contains(byte))
            .then_some(b'\\')
            .into_iter()
            .chain([*byte])
    };
    [quote]
        .into_iter()
        .chain(text.iter().flat_map(escape))
        .chain([quote])
        .collect()
}

fn sh(text: &[u8]) -> Vec<u8> {
    [b"'", text.replace("'", r"'\''").as_slice(), b"'"].concat()
}

fn fish(text: &[u8]) -> Vec<u8> {
    escaped(text, b'\'', b"")
}

fn lua(text: &[u8]) -> Vec<u8> {
    escaped(text, b'"', b"")
}

fn tcl(text: &[u8]) -> Vec<u8> {
    escaped(text, b'"', b"$[]{}")
}

fn cmake(text: &[u8]) -> Vec<u8> {
    escaped(text, b'"', b"$@")
}

/// ASCII only: Windows PowerShell reads scripts and pipes in a legacy code page, and takes curly quotes for quotes.
fn powershell(text: &[u8]) -> Vec<u8> {
    let unit = |unit: u16| match u8::try_from(unit) {
        Ok(b'\'') => "''".to_owned(),
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("' + [char]{unit} + '"),
    };
    let literal = format!(
        "'{}'",
        text.to_str_lossy()
            .encode_utf16()
            .map(unit)
            .collect::<String>()
    );
    if text.is_ascii() {
        literal
    } else {
        format!("({literal})")
    }
    .into()
}

/// MSBuild's own escapes, inside XML's.
fn msbuild(text: &[u8]) -> Vec<u8> {
    let escape = |character: char| match character {
        '%' | '$' | '@' | ';' | '\'' | '*' | '?' => format!("%{:02X}", character as u32),
        '&' | '<' | '>' | '"' | '\u{80}'.. => format!("&#{};", character as u32),
        _ => character.to_string(),
    };
    text.chars().map(escape).collect::<String>().into()
}

fn toolchain_file(pins: &Pins) -> Vec<BString> {
    let set = |name: &str, path: &Path| fill("set(NAME VALUE)", name, &cmake(&path.with_slashes()));
    let mut lines = vec![
        format!("# {TITLE}\ninclude_guard(GLOBAL)").into(),
        set("CMAKE_CXX_COMPILER", &pins.program("hipcc")),
    ];
    lines.push(set("CMAKE_HIP_COMPILER", &pins.program("hipcxx")));
    lines.extend(
        pins.resource_compiler
            .iter()
            .map(|program| set("CMAKE_RC_COMPILER", program)),
    );
    lines.extend(
        pins.prepended
            .iter()
            .filter(|(name, _)| *name == "CMAKE_PREFIX_PATH")
            .map(|(name, path)| {
                fill(
                    "list(PREPEND NAME VALUE)",
                    name,
                    &cmake(&path.with_slashes()),
                )
            }),
    );
    lines.push("set(ENV{HIP_PLATFORM} amd)".into());
    lines.extend(
        pins.variables
            .iter()
            .map(|(name, path)| set(&format!("ENV{{{name}}}"), path)),
    );
    lines.push("\n# Those variables last only while CMake configures. A launcher carries them into the build.".into());
    lines.push(r#"set(_hipshim_launcher "${CMAKE_COMMAND}" -E env"#.into());
    lines.extend(
        pins.variables
            .iter()
            .map(|(name, _)| fill(r#"  "NAME=$ENV{NAME}""#, name, b"")),
    );
    lines.push(")".into());
    for launcher in ["CXX_COMPILER", "CXX_LINKER", "HIP_COMPILER", "HIP_LINKER"] {
        lines.push(
            format!("set(CMAKE_{launcher}_LAUNCHER ${{_hipshim_launcher}} ${{CMAKE_{launcher}_LAUNCHER}})").into(),
        );
    }
    lines
}

fn property_sheet(pins: &Pins) -> Vec<BString> {
    let property = |name: &str, value: &[u8]| fill("    <NAME>VALUE</NAME>", name, &msbuild(value));
    let mut lines: Vec<BString> = vec![
        format!("<?xml version=\"1.0\"?>\n<!-- {TITLE} -->").into(),
        r#"<Project ToolsVersion="4.0" xmlns="http://schemas.microsoft.com/developer/msbuild/2003">"#.into(),
        r#"  <PropertyGroup Label="UserMacros">"#.into(),
        property("HipRoot", pins.hip.text()),
        property("RocmRoot", pins.root.text()),
        property("HipCompiler", pins.program("hipcc").text()),
        property("HipClang", pins.clang.text()),
    ];
    if let Some(version) = &pins.version {
        lines.push(property("HipVersion", version.to_string().as_bytes()));
        lines.push(property(
            "HipRelease",
            format!("{}.{}", version.major, version.minor).as_bytes(),
        ));
    }
    lines.extend(
        pins.variables
            .iter()
            .map(|(name, path)| property(name, path.text())),
    );
    lines.push("  </PropertyGroup>\n  <ItemGroup>".into());
    let export = r#"    <BuildMacro Include="NAME">
      <Value>$(NAME)</Value>
      <EnvironmentVariable>true</EnvironmentVariable>
    </BuildMacro>"#;
    lines.extend(
        pins.variables
            .iter()
            .map(|(name, _)| fill(export, name, b"")),
    );
    lines.push("  </ItemGroup>\n</Project>".into());
    lines
}
