//! Where a client's history methods look on disk.

use std::path::PathBuf;

use crate::{
    launch::{Ambient, config_dir},
    system::files,
    types::{Error, Options, Result},
};

/// The config directory of a client with these options, or `None` if that is the default one and does not exist.
pub(super) fn config_dir(options: &Options) -> Result<Option<PathBuf>> {
    if options.runs_elsewhere() {
        let problem = "it is needed, or a `session_store`, because this client's CLI runs elsewhere";
        return Err(Error::invalid("config_dir", problem));
    }
    let ambient = Ambient::capture();
    let own = config_dir::of_options(options, &ambient);
    let Some(missing) = own.as_ref().filter(|directory| !directory.exists()) else { return Ok(own) };
    // The CLI makes the directory when it first runs. History treats a missing default directory as empty, and
    // refuses any other that is missing.
    if own == config_dir::of_options(&Options::new(), &ambient) {
        return Ok(None);
    }
    files::private_folders().create(missing).map_err(|cause| files::failed("create", missing, &cause))?;
    Ok(own)
}
