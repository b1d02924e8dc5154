//! Makes a test of each page. Unlike in a doctest, an example may use what the earlier ones made.
//!
//! `LANECAST_MANUAL` is a folder to take the pages from, in place of the checkout.

use std::path::PathBuf;
use std::{env, error::Error, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let root = PathBuf::from(env::var_os("LANECAST_MANUAL").unwrap_or("../..".into()));
    let mut pages = vec![root.join("README.md")];
    for entry in fs::read_dir(root.join("docs"))? {
        pages.push(entry?.path());
    }
    let mut tests = String::new();
    for page in pages.iter().filter(|page| page.extension().is_some_and(|end| end == "md")) {
        let name = page.file_stem().unwrap_or_default().to_string_lossy();
        tests += &test(&name.to_lowercase().replace('-', "_"), &fs::read_to_string(page)?);
    }
    println!("cargo::rerun-if-env-changed=LANECAST_MANUAL");
    for path in ["README.md", "docs"] {
        println!("cargo::rerun-if-changed={}", root.join(path).display());
    }
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("pages.rs"), tests)?)
}

/// Each example is a block within the one before, so that it may import a name again.
fn test(name: &str, page: &str) -> String {
    let examples = page.split("```rust").skip(1).filter_map(|rest| rest.split("```").next());
    let body = Vec::from_iter(examples).iter().rfold(String::new(), |later, example| {
        let call = if example.contains("fn main()") { "main()?;" } else { "" };
        format!("{{ {example} {call} {later} }}")
    });
    if body.is_empty() {
        return body;
    }
    format!("#[test] fn {name}() -> Outcome {{ enter_folder(); {body} Ok(()) }}\n")
}
