//! Writing beside Claude Code's files: for their owner alone, and whole or not at all.

use std::{
    fs::{DirBuilder, File},
    io::{self, Read, Seek, SeekFrom, Write},
    path::Path,
};

use crate::types::{Error, Failure};

pub(crate) fn failed(verb: &str, path: &Path, cause: &io::Error) -> Error {
    Error::History(Failure::new(format!("cannot {verb} {}: {cause}", path.display())))
}

pub(crate) fn private_folders() -> DirBuilder {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true);
    builder
}

/// A link could lead out of the config directory.
pub(crate) fn create_folder(path: &Path) -> io::Result<()> {
    if path.is_symlink() {
        return Err(io::Error::other("its folder is a link"));
    }
    private_folders().create(path)
}

pub(crate) fn create_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path)
}

pub(crate) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    create_folder(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_data()?;
    file.persist(path).map(drop).map_err(io::Error::from)
}

/// One write, so that it cannot interleave with a running CLI's.
pub(crate) fn append_lines(path: &Path, lines: &[u8]) -> io::Result<()> {
    let (mut file, mut last) = (File::options().read(true).append(true).open(path)?, *b"\n");
    if file.metadata()?.len() > 0 {
        file.seek(SeekFrom::End(-1))?;
        file.read_exact(&mut last)?;
    }
    let separator: &[u8] = if last == *b"\n" { b"" } else { b"\n" };
    file.write_all(&[separator, lines].concat())?;
    file.sync_data()
}
