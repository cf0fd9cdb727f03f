//! The store that is a directory.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::delete::DELETION_MARK;
use crate::{
    system::{files, runtime::runtime},
    types::*,
};

/// A session store in a directory, such as a volume that several machines mount. Each key is a file that only its
/// owner can read.
#[derive(Clone, Debug)]
pub struct DirectoryStore {
    root: PathBuf,
}

impl DirectoryStore {
    /// The directory is made when the first session is stored. A relative path is resolved against the current working directory.
    pub fn new(path: impl AsRef<Path>) -> Result<Self> {
        let root = std::path::absolute(path).map_err(|cause| Error::invalid("path", cause))?;
        if root.exists() && !root.is_dir() {
            return Err(Error::invalid("path", format!("{} is not a directory", root.display())));
        }
        Ok(Self { root })
    }

    /// The directory, as an absolute path.
    pub fn path(&self) -> &Path {
        &self.root
    }

    /// Runs blocking work on the key's file.
    async fn with_path<T: Send + 'static>(
        &self,
        key: &str,
        work: impl FnOnce(&Path) -> io::Result<T> + Send + 'static,
    ) -> Result<T, CallbackError> {
        if !key.split('/').all(is_segment) {
            return Err(Error::invalid("key", format!("{key:?} is not a session store's key")).into());
        }
        let path = self.root.join(key);
        let work = move || work(&path).map_err(|cause| files::failed("use", &path, &cause));
        Ok(runtime().spawn_blocking(work).await??)
    }
}

/// A name that starts with a dot is a temporary file, and not part of a key.
fn is_segment(name: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
    !name.is_empty() && !name.starts_with('.') && name.bytes().all(is_allowed)
}

/// A writer that was killed leaves its value in a file that has no key, and so is never listed or deleted.
fn remove_unfinished(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            remove_unfinished(&entry.path())?;
        } else if entry.file_name().to_string_lossy().starts_with(".tmp") {
            none_if_missing(fs::remove_file(entry.path()))?;
        }
    }
    Ok(())
}

fn none_if_missing<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}

impl SessionStore for DirectoryStore {
    async fn create(&self, key: &str, value: &str) -> Result<bool, CallbackError> {
        let value = value.to_owned();
        self.with_path(key, move |path| {
            let folder = path.parent().unwrap_or(path);
            let existing = folder.ancestors().position(Path::is_dir).unwrap_or(0);
            files::private_folders().create(folder)?;
            if path.ends_with(DELETION_MARK) {
                remove_unfinished(folder)?;
            }
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(value.as_bytes())?;
            files::sync(file.as_file())?;
            match file.persist_noclobber(path) {
                Err(refused) if refused.error.kind() == io::ErrorKind::AlreadyExists => return Ok(false),
                outcome => outcome?,
            };
            // A new name lasts only once its folder is on disk. Windows cannot open a folder, and needs no such step.
            for changed in folder.ancestors().take(existing + 1).filter(|_| cfg!(unix)) {
                files::sync(&File::open(changed)?)?;
            }
            Ok(true)
        })
        .await
    }

    async fn read(&self, key: &str) -> Result<Option<String>, CallbackError> {
        self.with_path(key, |path| none_if_missing(fs::read_to_string(path))).await
    }

    async fn list(&self, prefix: &str) -> Result<Vec<String>, CallbackError> {
        let top = prefix.trim_end_matches('/').to_owned();
        self.with_path(&top.clone(), |path| {
            let mut keys = Vec::new();
            let mut pending = vec![(top, path.to_owned())];
            while let Some((prefix, folder)) = pending.pop() {
                for entry in none_if_missing(fs::read_dir(folder))?.into_iter().flatten() {
                    let entry = entry?;
                    let Some(name) = entry.file_name().into_string().ok().filter(|name| is_segment(name))
                    else {
                        continue;
                    };
                    if entry.file_type()?.is_dir() {
                        pending.push((format!("{prefix}/{name}"), entry.path()));
                    } else {
                        keys.push(format!("{prefix}/{name}"));
                    }
                }
            }
            Ok(keys)
        })
        .await
    }

    async fn delete(&self, key: &str) -> Result<(), CallbackError> {
        self.with_path(key, |path| none_if_missing(fs::remove_file(path)).map(drop)).await
    }
}
