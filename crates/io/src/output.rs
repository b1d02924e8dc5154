use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

use crate::error::{Error, Result};

/// A file that appears whole or not at all.
///
/// Writes are unbuffered and go to a temporary file in the same folder, which
/// [`commit`](Self::commit) renames. Dropping it instead leaves an older file as it was. A device or
/// a named pipe cannot be replaced, so it is written directly. A file that the process was given
/// open, as `/dev/stdout` names one, is added to. Errors from [`Read`], [`Write`] and [`Seek`]
/// are the system's own, and do not name the file.
///
/// ```
/// use std::io::Write;
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("note.txt");
/// let mut file = lanecast_io::OutputFile::create(&path)?;
/// file.write_all(b"done")?;
/// assert!(!path.exists());
/// file.commit()?;
/// assert_eq!(std::fs::read(&path)?, b"done");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct OutputFile {
    file: File,
    name: PathBuf,
    ending: Ending,
}

/// What puts the bytes in their place.
#[derive(Debug)]
enum Ending {
    /// They are there already.
    Nothing,
    Rename(Rename),
    /// They wait in a file with no name, in which a writer can seek.
    Append(File),
}

#[derive(Debug)]
struct Rename {
    temporary: TempPath,
    target: PathBuf,
    _listed: Listed,
}

/// The temporary files of this process, or `None` once they have been discarded.
fn unfinished() -> MutexGuard<'static, Option<Vec<PathBuf>>> {
    static PATHS: Mutex<Option<Vec<PathBuf>>> = Mutex::new(Some(Vec::new()));
    PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A path that is among the [`unfinished`] until this is dropped.
#[derive(Debug)]
struct Listed(PathBuf);

impl Drop for Listed {
    fn drop(&mut self) {
        if let Some(paths) = &mut *unfinished() {
            paths.retain(|path| *path != self.0);
        }
    }
}

/// Holds the lock throughout, so that no file exists without being listed.
fn create_listed(path: &Path) -> io::Result<(File, Listed)> {
    let Some(paths) = &mut *unfinished() else {
        return Err(io::Error::other("the process is ending"));
    };
    let file = File::create_new(path)?;
    paths.push(path.to_owned());
    Ok((file, Listed(path.to_owned())))
}

/// Where a path leads, whether or not a file is there. It stops at a descriptor, such as
/// `/dev/fd/1`, and then returns `true` as well.
fn follow_links(path: &Path) -> io::Result<(PathBuf, bool)> {
    const MAX_LINKS: usize = 40;
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let folder = path.parent().unwrap_or(&path).canonicalize()?;
        let is_descriptor = folder.ends_with("fd")
            && (folder.starts_with("/proc") || folder.starts_with("/dev/fd"));
        match fs::read_link(&path) {
            Ok(target) if !is_descriptor => path = folder.join(target),
            _ => return Ok((path, is_descriptor)),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// Opens a descriptor. A copy of a standard one also moves the position that the shell writes at.
fn open_descriptor(path: &Path) -> io::Result<File> {
    #[cfg(unix)]
    {
        use std::os::fd::AsFd;
        if path.ends_with("1") {
            return io::stdout().as_fd().try_clone_to_owned().map(File::from);
        } else if path.ends_with("2") {
            return io::stderr().as_fd().try_clone_to_owned().map(File::from);
        }
    }
    File::options().append(true).open(path)
}

impl OutputFile {
    /// Starts a file that will be at `path`.
    ///
    /// # Errors
    ///
    /// [`Io`](crate::ErrorKind::Io) if no file can be made in its folder, or an older file may not
    /// be written.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::start(path).map_err(|error| Error::io(error).in_file(path))
    }

    fn start(path: &Path) -> io::Result<Self> {
        let name = path.to_owned();
        let old = fs::metadata(path).ok();
        // A symbolic link stays, and the file behind it is replaced.
        let (target, is_descriptor) = follow_links(path)?;
        if let Some(old) = &old {
            // A rename would replace even a file that may not be written, so ask first.
            let file = match is_descriptor {
                true => open_descriptor(&target)?,
                false => File::options().write(true).open(path)?,
            };
            if !old.is_file() {
                return Ok(Self { file, name, ending: Ending::Nothing });
            } else if is_descriptor {
                return Ok(Self {
                    file: tempfile::tempfile()?,
                    name,
                    ending: Ending::Append(file),
                });
            }
        }
        let ((file, _listed), temporary) = tempfile::Builder::new()
            .prefix(".lanecast-")
            .suffix(".tmp")
            .make_in(target.parent().unwrap_or(&target), create_listed)?
            .into_parts();
        if let Some(old) = old {
            file.set_permissions(old.permissions())?;
        }
        Ok(Self { file, name, ending: Ending::Rename(Rename { temporary, target, _listed }) })
    }

    /// Puts the finished file in place.
    ///
    /// # Errors
    ///
    /// [`Io`](crate::ErrorKind::Io) if the data cannot be stored or the file renamed. An older file
    /// then stays as it was.
    pub fn commit(self) -> Result<()> {
        let Self { mut file, name, ending } = self;
        let result = match ending {
            Ending::Nothing => Ok(()),
            Ending::Rename(Rename { temporary, target, _listed }) => {
                let synced = file.sync_data();
                drop(file);
                synced.and_then(|()| temporary.persist(target).map_err(|failure| failure.error))
            }
            Ending::Append(mut end) => {
                file.rewind().and_then(|()| io::copy(&mut file, &mut end)).map(drop)
            }
        };
        result.map_err(|error| Error::io(error).in_file(&name))
    }

    /// Removes the temporary file of every unfinished output in the process, for a program that is
    /// about to end without dropping them, as on Ctrl-C. Older files stay as they were, and no file
    /// can be started or committed afterwards.
    ///
    /// It takes a lock, so call it from a thread and not from a signal handler.
    pub fn discard_all() {
        for path in unfinished().take().into_iter().flatten() {
            // The others are still worth removing if one cannot be.
            let _ = fs::remove_file(path);
        }
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// Reads back what has been written, for a writer that makes a second pass.
impl Read for OutputFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.read(buffer)
    }
}

impl Seek for OutputFile {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file.seek(position)
    }
}
