//! Turns `profiles/*.toml` into one JSON list with every base merged in, so that a new agent needs no other edit and
//! the program parses no TOML to start.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use serde_json::{Map, Value};

const BASES: [&str; 6] = [
    "observed",
    "source",
    "docs",
    "issue",
    "unverified",
    "assumed",
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=profiles");
    let mut paths = fs::read_dir("profiles")?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| {
        path.extension()
            .is_some_and(|extension| extension == "toml")
    });
    paths.sort_by_key(|path| path.with_extension(""));
    let mut profiles = Vec::new();
    for path in paths {
        let mut profile = load(Path::new("profiles/bases/lenient.toml"))?;
        merge(&mut profile, load(&path)?);
        profile.insert(
            "id".into(),
            path.file_stem().ok_or("no name")?.to_string_lossy().into(),
        );
        profiles.push(profile);
    }
    Ok(fs::write(
        Path::new(&env::var("OUT_DIR")?).join("profiles.json"),
        serde_json::to_string(&profiles)?,
    )?)
}

fn load(path: &Path) -> Result<Map<String, Value>, Box<dyn Error>> {
    let mut own: Map<String, Value> = toml::from_str(&fs::read_to_string(path)?)
        .map_err(|error| format!("{}: {error}", path.display()))?;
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
            (Some(Value::Object(inner)), Value::Object(table))
                if !table.keys().any(|key| BASES.contains(&key.as_str())) =>
            {
                merge(inner, table)
            }
            (_, value) => drop(base.insert(key, value)),
        }
    }
}
