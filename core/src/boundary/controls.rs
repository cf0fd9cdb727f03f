//! The runtime controls, for every handle that has them.

use serde::de::DeserializeOwned;

use super::{
    language::Params,
    object::{Opened, no_such_method},
};
use crate::{Controls, client::NamedArguments, types::Result};

pub(super) fn open(handle: &impl Controls, method: &str, params: &Params) -> Result<Opened> {
    handle.target().call_by_name(method, params)?.map(Opened::task).ok_or_else(|| no_such_method(method))
}

impl NamedArguments for Params<'_> {
    fn get<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        Params::get(self, name)
    }

    fn refuse_others(&self, names: &[&str]) -> Result<()> {
        let spelled: Vec<_> = names.iter().map(|name| self.language.spell(name)).collect();
        self.only(&[names, &["caller"]].concat(), &format!("this control takes {}", spelled.join(" and ")))
    }
}
