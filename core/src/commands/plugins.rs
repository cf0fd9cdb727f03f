//! `claude plugin` and `claude plugin marketplace`.

use std::path::Path;

use serde_json::Value;

use super::{Commands, run::Subcommand};
use crate::types::*;

const NOT_FOUND: &[&str] = &["not found", "not installed"];

impl Commands {
    /// The installed plugins.
    pub async fn plugin_list(&self) -> Result<Vec<InstalledPlugin>> {
        let finished = Subcommand::new("plugin list").json().run(self).await?.checked()?;
        finished.typed_list(&finished.json()?)
    }

    /// The plugins that the marketplaces offer and that are not installed.
    pub async fn plugin_available(&self) -> Result<Vec<AvailablePlugin>> {
        let finished =
            Subcommand::new("plugin list").json().flag("--available", true).run(self).await?.checked()?;
        finished.typed_list(&finished.json()?["available"])
    }

    /// Installs `name` or `name@marketplace`, by default in the `user` scope. If the marketplace wants to run a command
    /// for the install, that is never accepted.
    pub async fn plugin_install(&self, plugin: &str, scope: Option<ConfigScope>) -> Result<PluginChange> {
        self.change_plugin("plugin install", plugin, scope).await
    }

    /// Uninstalls a plugin, by default from the `user` scope.
    pub async fn plugin_uninstall(&self, plugin: &str, scope: Option<ConfigScope>) -> Result<PluginChange> {
        self.change_plugin("plugin uninstall", plugin, scope).await
    }

    /// Enables a plugin. It is not an error if the plugin is already enabled.
    pub async fn plugin_enable(&self, plugin: &str, scope: Option<ConfigScope>) -> Result<PluginChange> {
        self.change_plugin("plugin enable", plugin, scope).await
    }

    /// Disables a plugin. It is not an error if the plugin is already disabled.
    pub async fn plugin_disable(&self, plugin: &str, scope: Option<ConfigScope>) -> Result<PluginChange> {
        self.change_plugin("plugin disable", plugin, scope).await
    }

    /// Updates a plugin to its marketplace's version.
    pub async fn plugin_update(&self, plugin: &str, scope: Option<ConfigScope>) -> Result<PluginChange> {
        self.change_plugin("plugin update", plugin, scope).await
    }

    async fn change_plugin(
        &self,
        words: &str,
        plugin: &str,
        scope: Option<ConfigScope>,
    ) -> Result<PluginChange> {
        let finished = Subcommand::new(words).json().scope(scope).operand("plugin", plugin).run(self).await?;
        let is_unchanged = finished.json().is_ok_and(|answer| answer["alreadyInGoalState"] == true);
        let finished =
            if is_unchanged { finished } else { finished.checked_for_argument("plugin", NOT_FOUND)? };
        finished.typed(&finished.json()?)
    }

    /// Checks a plugin's or a marketplace's directory. A failed check is returned in the result, and not as an error.
    pub async fn plugin_validate(&self, path: impl AsRef<Path>) -> Result<PluginValidation> {
        let path = path.as_ref().to_string_lossy();
        let (finished, raw) = Subcommand::new("plugin validate")
            .json()
            .operand("path", &path)
            .run(self)
            .await?
            .json_despite_exit_code()?;
        let valid = raw["success"].as_bool().ok_or_else(|| finished.parse_error("it has no verdict"))?;
        Ok(PluginValidation {
            valid,
            errors: findings(&raw, "errors"),
            warnings: findings(&raw, "warnings"),
            raw,
        })
    }

    /// The configured marketplaces.
    pub async fn marketplace_list(&self) -> Result<Vec<Marketplace>> {
        let finished = Subcommand::new("plugin marketplace list").json().run(self).await?.checked()?;
        finished.typed_list(&finished.json()?)
    }

    /// Adds a marketplace from a path, a URL or GitHub's `owner/name`, and returns its name.
    pub async fn marketplace_add(&self, source: &str, scope: Option<ConfigScope>) -> Result<String> {
        let finished = Subcommand::new("plugin marketplace add")
            .scope(scope)
            .operand("source", source)
            .run(self)
            .await?;
        let finished = finished.checked_for_argument(
            "source",
            &["does not exist", "Invalid marketplace source", "file not found"],
        )?;
        // The oldest supported CLI has no `--json` here.
        let after =
            |words: &str| finished.output.stdout.rsplit_once(words)?.1.split([' ', '\'', '\r', '\n']).next();
        let name = after("added marketplace: ").or_else(|| after("Marketplace '"));
        name.map(str::to_owned).ok_or_else(|| finished.parse_error("it names no marketplace"))
    }

    /// Removes a marketplace, by default from every scope.
    pub async fn marketplace_remove(&self, name: &str, scope: Option<ConfigScope>) -> Result<()> {
        let finished =
            Subcommand::new("plugin marketplace remove").scope(scope).operand("name", name).run(self).await?;
        finished.checked_for_argument("name", NOT_FOUND).map(drop)
    }

    /// Fetches one marketplace again, or all of them.
    pub async fn marketplace_update(&self, name: Option<&str>) -> Result<()> {
        let mut call = Subcommand::new("plugin marketplace update");
        if let Some(name) = name {
            call = call.operand("name", name);
        }
        call.run(self).await?.checked_for_argument("name", &["' not found"]).map(drop)
    }
}

fn findings(report: &Value, kind: &str) -> Vec<PluginFinding> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let files =
        std::iter::once(&report["manifest"]).chain(report["contents"].as_array().into_iter().flatten());
    files
        .flat_map(|file| file[kind].as_array().into_iter().flatten().map(move |finding| (file, finding)))
        .map(|(file, finding)| PluginFinding {
            file: text(&file["file"]),
            path: text(&finding["path"]),
            message: text(&finding["message"]),
        })
        .collect()
}
