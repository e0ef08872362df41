//! The name by which the user's crate knows the library, since Cargo.toml can rename it.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs};

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;
use toml::de::DeValue;

const PACKAGE: &str = "scheduling-framework";
const LIBRARY: &str = "scheduling";

/// The path of the library's root.
pub(crate) fn root(span: Span) -> TokenStream {
    let name = Ident::new(&name(), span);
    quote_spanned!(span=> ::#name)
}

/// The path of the module that serves generated code.
pub(crate) fn private(span: Span) -> TokenStream {
    let root = root(span);
    quote_spanned!(span=> #root::__private)
}

/// An editor keeps one process for many crates and across edits, so the time is part of the key.
type Manifest = (PathBuf, Option<SystemTime>);

fn name() -> String {
    thread_local!(static KNOWN: RefCell<Option<(Manifest, String)>> = const { RefCell::new(None) });

    let Some(folder) = env::var_os("CARGO_MANIFEST_DIR") else {
        return LIBRARY.to_owned();
    };
    let path = Path::new(&folder).join("Cargo.toml");
    let modified = fs::metadata(&path).and_then(|file| file.modified()).ok();
    let manifest = (path, modified);
    KNOWN.with_borrow_mut(|known| {
        known.take_if(|(read, _)| *read != manifest);
        let (_, name) = known.get_or_insert_with(|| {
            let name = renamed(Path::new(&folder)).unwrap_or_else(|| LIBRARY.to_owned());
            (manifest, name)
        });
        name.clone()
    })
}

/// The key of the dependency whose `package` is ours, here or inherited from the workspace.
fn renamed(folder: &Path) -> Option<String> {
    with_manifest(folder, |manifest| {
        let inherited = inherited_renames(folder, manifest);
        let targets = entries(manifest, &["target"]).map(|(_, target)| target);
        let (key, _) = std::iter::once(manifest)
            .chain(targets)
            .flat_map(|table| {
                ["dependencies", "dev-dependencies"]
                    .into_iter()
                    .flat_map(|kind| entries(table, &[kind]))
            })
            .find(|(key, dependency)| match dependency.get("workspace") {
                Some(_) => inherited.iter().any(|name| name == key),
                None => is_ours(dependency),
            })?;
        Some(key.replace('-', "_"))
    })
}

fn inherited_renames(folder: &Path, manifest: &DeValue<'_>) -> Vec<String> {
    let stated_root = find(manifest, &["package", "workspace"]).and_then(DeValue::as_str);
    let start = stated_root.map_or_else(|| folder.to_owned(), |root| folder.join(root));
    let renames = start.ancestors().find_map(|folder| {
        with_manifest(folder, |manifest| {
            let shared = entries(find(manifest, &["workspace"])?, &["dependencies"]);
            Some(
                shared
                    .filter(|(_, entry)| is_ours(entry))
                    .map(|(key, _)| key.to_owned())
                    .collect(),
            )
        })
    });
    renames.unwrap_or_default()
}

fn is_ours(dependency: &DeValue<'_>) -> bool {
    find(dependency, &["package"]).and_then(DeValue::as_str) == Some(PACKAGE)
}

fn with_manifest<T>(folder: &Path, read: impl FnOnce(&DeValue<'_>) -> Option<T>) -> Option<T> {
    let text = fs::read_to_string(folder.join("Cargo.toml")).ok()?;
    read(&DeValue::Table(
        toml::de::DeTable::parse(&text).ok()?.into_inner(),
    ))
}

fn find<'a, 'i>(value: &'a DeValue<'i>, path: &[&str]) -> Option<&'a DeValue<'i>> {
    path.iter()
        .try_fold(value, |table, key| Some(table.get(*key)?.get_ref()))
}

fn entries<'a, 'i>(
    value: &'a DeValue<'i>,
    path: &[&str],
) -> impl Iterator<Item = (&'a str, &'a DeValue<'i>)> + use<'a, 'i> {
    let table = find(value, path).and_then(DeValue::as_table);
    table
        .into_iter()
        .flatten()
        .map(|(key, value)| (key.get_ref().as_ref(), value.get_ref()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The name in a package at `member`, below a workspace's root.
    fn name_in(root: &str, member: &str) -> Option<String> {
        let folder = tempfile::tempdir().unwrap();
        let package = folder.path().join("crates/member");
        fs::create_dir_all(&package).unwrap();
        fs::write(
            folder.path().join("Cargo.toml"),
            format!("[workspace]\n{root}"),
        )
        .unwrap();
        fs::write(package.join("Cargo.toml"), member).unwrap();
        renamed(&package)
    }

    #[test]
    fn a_rename_is_found_however_it_is_written() {
        for member in [
            "[dependencies]\nmy-jobs = { version = '0.1', package = 'scheduling-framework' }",
            "\u{feff}[dev-dependencies.my_jobs]\r\npackage = \"scheduling-framework\"\r\n",
            "[target.'cfg(unix)'.dependencies]\nmy_jobs.package = 'scheduling-framework'",
        ] {
            assert_eq!(name_in("", member).as_deref(), Some("my_jobs"), "{member}");
        }
    }

    #[test]
    fn a_rename_in_the_workspace_counts_only_if_it_is_inherited() {
        let root = "[workspace.dependencies]\ntimers = { package = 'scheduling-framework' }";
        assert_eq!(
            name_in(root, "[dependencies]\ntimers.workspace = true").as_deref(),
            Some("timers")
        );
        assert_eq!(
            name_in(
                root,
                "[dependencies]\ntimers = '1'\nscheduling-framework = '0.1'"
            ),
            None
        );
    }

    #[test]
    fn a_plain_dependency_is_no_rename() {
        let root = "[workspace.dependencies]\nscheduling-framework = '0.1'";
        assert_eq!(
            name_in(
                root,
                "[dependencies]\nscheduling-framework.workspace = true"
            ),
            None
        );
    }
}
