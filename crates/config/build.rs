//! Turns `profiles/*.toml` into one JSON list with every base merged in, so that a new agent needs no other edit and
//! the program parses no TOML to start.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use serde_json::{Map, Value};

/// The ways in which a fact may be known. A table with one of these keys is a fact.
const FACT_BASES: [&str; 6] = [
    "observed",
    "source",
    "docs",
    "issue",
    "unverified",
    "assumed",
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=profiles");
    let mut profiles = Vec::new();
    for path in profile_paths()? {
        let mut profile = load(Path::new("profiles/bases/lenient.toml"))?;
        merge(&mut profile, load(&path)?);
        let id = path.file_stem().ok_or("no name")?.to_string_lossy();
        profile.insert("id".into(), id.into());
        profiles.push(profile);
    }
    let output = Path::new(&env::var("OUT_DIR")?).join("profiles.json");
    fs::write(output, serde_json::to_string(&profiles)?)?;
    Ok(())
}

/// In the order of their ids.
fn profile_paths() -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir("profiles")? {
        let path = entry?.path();
        if path.extension().unwrap_or_default() == "toml" {
            paths.push(path);
        }
    }
    paths.sort_by_key(|path| path.with_extension(""));
    Ok(paths)
}

/// A profile, laid over the one that it `extends`.
fn load(path: &Path) -> Result<Map<String, Value>, Box<dyn Error>> {
    let text = fs::read_to_string(path)?;
    let mut own: Map<String, Value> =
        toml::from_str(&text).map_err(|error| format!("{}: {error}", path.display()))?;
    let Some(Value::String(base)) = own.remove("extends") else {
        return Ok(own);
    };
    let mut profile = load(&Path::new("profiles").join(base).with_extension("toml"))?;
    merge(&mut profile, own);
    Ok(profile)
}

/// Tables merge key by key; a fact replaces the base's fact whole.
fn merge(base: &mut Map<String, Value>, own: Map<String, Value>) {
    for (key, value) in own {
        match (base.get_mut(&key), value) {
            (Some(Value::Object(inherited)), Value::Object(table)) if !is_fact(&table) => {
                merge(inherited, table);
            }
            (_, value) => {
                base.insert(key, value);
            }
        }
    }
}

fn is_fact(table: &Map<String, Value>) -> bool {
    table.keys().any(|key| FACT_BASES.contains(&key.as_str()))
}
