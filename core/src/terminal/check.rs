//! Checks that the options are valid for a terminal.

use crate::{launch::validate, types::*};

/// Flags that would switch off the terminal's hooks.
const RESERVED_FLAGS: &[&str] = &["settings", "bare", "safe-mode"];

/// Runs the checks that do not depend on the working directory.
pub(super) fn check(options: &Options) -> Result<()> {
    if let Some(option) = options.properties().iter().find(|option| !option.works_in_terminal) {
        return Err(Error::invalid(option.name, "does not apply in a terminal"));
    }
    let mut flags = options.extra_args.iter().flatten().map(|(flag, _)| flag.trim_start_matches('-'));
    if let Some(flag) = flags.find(|flag| RESERVED_FLAGS.contains(flag)) {
        return Err(Error::invalid("extra_args", format!("--{flag} would switch off a terminal's hooks")));
    }
    validate(options, None)
}
