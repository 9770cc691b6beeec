//! Fingerprints the engine's source, so that a changed engine never reads an older one's cache entries.

use std::{fs, io, path::Path};

fn absorb(path: &Path, hasher: &mut blake3::Hasher) -> io::Result<()> {
    if path.is_dir() {
        let mut entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        entries.sort();
        return entries.iter().try_for_each(|entry| absorb(entry, hasher));
    }
    if path.extension().is_some_and(|extension| extension == "rs") {
        hasher.update(blake3::hash(&fs::read(path)?).as_bytes());
    }
    Ok(())
}

fn main() -> io::Result<()> {
    let mut hasher = blake3::Hasher::new();
    absorb(Path::new("src"), &mut hasher)?;
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-env=RUNGS_ENGINE={}", hasher.finalize());
    Ok(())
}
