//! `hipshim cache`.

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;

#[cfg(unix)]
pub fn run(machine: &dyn Machine, clear: bool, as_json: bool) -> Result<()> {
    use crate::execute::cache::{Cache, Usage, size_limit};
    use crate::execute::{cache_folder, default_cache_folder};

    let active = cache_folder(machine);
    let parent = active.clone().or_else(|| default_cache_folder(machine));
    let parent = parent.ok_or_else(|| {
        Diagnostic::new(
            "there is no cache folder: none of HIPSHIM_CACHE, XDG_CACHE_HOME and HOME names one",
        )
    })?;
    let cache = Cache::within(&parent, size_limit(machine)?);
    let folder = crate::base::path::Path::from_native(&cache.folder);
    if clear {
        cache
            .clear()
            .map_err(|error| Diagnostic::cannot("clear", &folder, error))?;
    }
    let state = match active {
        None => "off (set HIPSHIM_CACHE=1)",
        Some(_) if machine.kind(&folder).is_some() && !cache.is_private() => {
            "not used: the folder is not private to you"
        }
        Some(_) => "on",
    };
    let Usage {
        headers,
        bytes,
        hits,
        misses,
    } = cache.usage();
    if as_json {
        return super::print_json(&serde_json::json!({
            "schema_version": crate::cli::report::SCHEMA_VERSION, "folder": folder.to_string(), "enabled": state == "on",
            "headers": headers, "bytes": bytes, "limit": cache.limit, "hits": hits, "misses": misses,
        }));
    }
    let [size, limit] = [bytes, cache.limit].map(|bytes| bytes as f64 / f64::from(1 << 20));
    super::print(format!(
        "cache    {state}\nfolder   {folder}\nheaders  {headers}\n\
         size     {size:.1} MiB of {limit:.1} MiB\nhits     {hits}\nmisses   {misses}\n"
    ))
}

#[cfg(windows)]
pub fn run(_: &dyn Machine, _clear: bool, _as_json: bool) -> Result<()> {
    Err(Diagnostic::new(
        "the header cache is not available on Windows",
    ))
}
