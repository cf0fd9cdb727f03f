//! Writes files in Claude Code's config directory. They are private to their owner, and written atomically.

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

/// Creates a private folder. It refuses a link, which could lead out of the config directory.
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
    sync(file.as_file())?;
    file.persist(path).map(drop).map_err(io::Error::from)
}

/// Appends lines in a single write, so that they cannot interleave with those of a running CLI.
pub(crate) fn append_lines(path: &Path, lines: &[u8]) -> io::Result<()> {
    let mut file = File::options().read(true).append(true).open(path)?;
    let mut last = *b"\n";
    if file.metadata()?.len() > 0 {
        file.seek(SeekFrom::End(-1))?;
        file.read_exact(&mut last)?;
    }
    let separator: &[u8] = if last == *b"\n" { b"" } else { b"\n" };
    file.write_all(&[separator, lines].concat())?;
    sync(&file)
}

/// Waits until a file or a folder is on disk.
///
/// On macOS, Rust asks the drive to empty its cache too, which a network volume can refuse. A plain `fsync` is then enough.
pub(crate) fn sync(file: &File) -> io::Result<()> {
    #[cfg(unix)]
    return file.sync_all().or_else(|cause| fall_back_to_fsync(file, cause));
    #[cfg(not(unix))]
    file.sync_all()
}

#[cfg(unix)]
fn fall_back_to_fsync(file: &File, cause: io::Error) -> io::Result<()> {
    use nix::errno::Errno;

    let refusals = [Errno::ENOTSUP, Errno::EOPNOTSUPP, Errno::ENOTTY, Errno::EINVAL];
    let is_refusal = |errno: Errno| refusals.contains(&errno);
    if !cause.raw_os_error().map(Errno::from_raw).is_some_and(is_refusal) {
        return Err(cause);
    }
    match nix::unistd::fsync(file) {
        // Some volumes cannot sync a folder at all. On those, a new name is already durable when it is reported.
        Err(errno) if is_refusal(errno) && file.metadata()?.is_dir() => Ok(()),
        synced => synced.map_err(io::Error::from),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use nix::libc::{EIO, ENOTSUP};

    use super::*;

    #[test]
    fn only_an_unsupported_sync_falls_back_to_fsync() {
        let file = tempfile::tempfile().unwrap();
        fall_back_to_fsync(&file, io::Error::from_raw_os_error(ENOTSUP)).unwrap();
        let failure = fall_back_to_fsync(&file, io::Error::from_raw_os_error(EIO)).unwrap_err();
        assert_eq!(failure.raw_os_error(), Some(EIO));
    }
}
