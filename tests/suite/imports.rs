//! The engine's modules must not import each other in circles.
//!
//! An import links two siblings: the modules under which the importer and the definition first
//! differ. So a circle is found among folders as well as among files. A re-export is followed to the
//! definition. The items of a `mod.rs` count as one more sibling of its submodules.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// The segments of a path from the crate's root.
type ModulePath = Vec<String>;

/// Each module's source, without comments or unit tests.
type Sources = BTreeMap<ModulePath, String>;

fn read_sources(folder: &Path, module: &[String], sources: &mut Sources) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let mut child = module.to_vec();
        if name != "mod" && name != "lib" {
            child.push(name.to_owned());
        }
        if path.is_dir() {
            read_sources(&path, &child, sources);
        } else {
            let text = fs::read_to_string(&path).unwrap();
            let lines = text.lines().take_while(|&line| line != "#[cfg(test)]");
            let code: Vec<_> = lines.map(|line| line.split("//").next().unwrap()).collect();
            sources.insert(child, code.join("\n"));
        }
    }
}

/// Splits code into words and single punctuation marks.
fn tokens(code: &str) -> Vec<&str> {
    let is_mark = |c: char| !c.is_alphanumeric() && c != '_';
    let parts = code.split_inclusive(is_mark).flat_map(|part| {
        let word = part.strip_suffix(is_mark).unwrap_or(part);
        [word, &part[word.len()..]]
    });
    parts.filter(|token| !token.trim().is_empty()).collect()
}

/// Takes a path such as `a::{b, c::d}` from the front of `rest`, and adds each path that it stands for.
fn expand(mut prefix: ModulePath, rest: &mut &[&str], paths: &mut Vec<ModulePath>) {
    while let [segment, ":", ":", tail @ ..] = *rest {
        prefix.push((*segment).to_owned());
        *rest = tail;
    }
    let first = *rest.split_off_first().unwrap();
    if first != "{" {
        prefix.push(first.to_owned());
        paths.push(prefix);
        if let ["as", _, tail @ ..] = *rest {
            *rest = tail;
        }
        return;
    }
    while rest[0] != "}" {
        expand(prefix.clone(), rest, paths);
        *rest = rest.strip_prefix(&[","]).unwrap_or(rest);
    }
    *rest = &rest[1..];
}

/// The paths into its own crate that a module names, from the root.
#[derive(Default)]
struct Paths {
    imports: Vec<ModulePath>,
    reexports: Vec<ModulePath>,
}

fn paths_in(sources: &Sources, module: &ModulePath) -> Paths {
    let tokens = tokens(&sources[module]);
    let mut paths = Paths::default();
    let mut rest = &tokens[..];
    while !rest.is_empty() {
        let before = &tokens[..tokens.len() - rest.len()];
        let is_child = |name: &str| sources.contains_key(&[&module[..], &[name.into()]].concat());
        let is_local = |name| matches!(name, "crate" | "super" | "self") || is_child(name);
        if !matches!(rest, [first, ":", ":", ..] if is_local(*first))
            || before.ends_with(&[":", ":"])
        {
            rest = &rest[1..];
            continue;
        }
        let is_reexport = matches!(before, [.., "pub" | ")", "use"]);
        let list = if is_reexport { &mut paths.reexports } else { &mut paths.imports };
        let mut relative = Vec::new();
        expand(Vec::new(), &mut rest, &mut relative);
        list.extend(relative.iter().map(|path| from_root(module, path)));
    }
    paths
}

fn from_root(module: &[String], relative: &[String]) -> ModulePath {
    let mut path = module.to_vec();
    for segment in relative {
        match segment.as_str() {
            "crate" => path.clear(),
            "super" => _ = path.pop(),
            "self" => {}
            _ => path.push(segment.clone()),
        }
    }
    path
}

/// The module that defines what a path leads to.
fn definition(sources: &Sources, path: &[String]) -> ModulePath {
    let depth = (0..=path.len()).rfind(|&depth| sources.contains_key(&path[..depth])).unwrap();
    let module = path[..depth].to_vec();
    let reexports = paths_in(sources, &module).reexports;
    match reexports.iter().find(|reexport| reexport.last() == path.get(depth)) {
        Some(reexport) => definition(sources, reexport),
        None => module,
    }
}

/// The imports that lie on a circle or between two, as `importer -> imported`.
fn circular_imports(sources: &Sources) -> Vec<String> {
    let mut edges = BTreeSet::new();
    for module in sources.keys() {
        for path in paths_in(sources, module).imports {
            let target = definition(sources, &path);
            let shared = module.iter().zip(&target).take_while(|(a, b)| a == b).count();
            let sibling = |path: &[String]| {
                let name = path.get(shared).map_or("self", String::as_str);
                path[..shared].iter().map(|parent| format!("{parent}::")).collect::<String>() + name
            };
            if target != *module {
                edges.insert((sibling(module), sibling(&target)));
            }
        }
    }
    // An edge is on no circle if nothing leads to it, or nothing leads on from it.
    loop {
        let before = edges.clone();
        edges.retain(|(from, to)| {
            before.iter().any(|(_, end)| end == from) && before.iter().any(|(start, _)| start == to)
        });
        if edges.len() == before.len() {
            return edges.iter().map(|(from, to)| format!("{from} -> {to}")).collect();
        }
    }
}

#[test]
fn no_modules_of_the_engine_import_each_other_in_a_circle() {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates");
    for name in ["bvh", "rays", "proximity", "broad"] {
        let mut sources = Sources::new();
        read_sources(&crates.join(name).join("src"), &[], &mut sources);
        let circles = circular_imports(&sources);
        assert!(circles.is_empty(), "{name} has circular imports: {circles:#?}");
    }
}

#[test]
fn the_query_crates_do_not_depend_on_each_other() {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates");
    let names = ["rays", "proximity", "broad"];
    for name in names {
        let manifest = fs::read_to_string(crates.join(name).join("Cargo.toml")).unwrap();
        for other in names.into_iter().filter(|&other| other != name) {
            assert!(!manifest.contains(&format!("lanecast-{other}")), "{name} depends on {other}");
        }
    }
}

#[test]
fn a_circle_is_found_through_reexports_and_between_folders() {
    let circles = |files: &[(&str, &str)]| {
        let module = |name: &str| name.split_terminator('/').map(String::from).collect();
        circular_imports(&files.iter().map(|&(name, code)| (module(name), code.into())).collect())
    };
    let root = ("", "pub(crate) use a::A;");
    let a = ("a", "use crate::{b::{self, B as C}};");
    assert!(circles(&[root, a, ("b", "use std::fmt;")]).is_empty());
    assert_eq!(circles(&[root, a, ("b", "use super::A;")]), ["a -> b", "b -> a"]);

    let inline = ("b/x", "fn f() { crate::a::g() }");
    assert_eq!(circles(&[root, a, ("b", ""), inline]), ["a -> b", "b -> a"]);

    let parent = [("", "use a::A;"), ("a", "use super::Root;")];
    assert_eq!(circles(&parent), ["a -> self", "self -> a"]);
}
