//! Asking for an answer of a Rust type.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::{claude::Claude, session::Session};
use crate::types::{Options, Result};

impl Claude {
    /// Asks one question in a new conversation, and returns the answer as a `T`.
    ///
    /// To keep the cost and the session's id too, use [`Options::output`] and [`parse`](crate::QueryResult::parse).
    ///
    /// ```no_run
    /// #[derive(serde::Deserialize, schemars::JsonSchema)]
    /// struct Review {
    ///     approve: bool,
    /// }
    ///
    /// # async fn example(claude: towline::Claude) -> towline::Result<()> {
    /// let review = claude.query_as::<Review>("Review the last commit").await?;
    /// println!("Approved: {}", review.approve);
    /// # Ok(())
    /// # }
    /// ```
    pub async fn query_as<T: JsonSchema + DeserializeOwned>(&self, prompt: impl Into<String>) -> Result<T> {
        self.query_as_with(prompt, Options::new()).await
    }

    /// [`query_as`](Self::query_as), with options for this call.
    pub async fn query_as_with<T: JsonSchema + DeserializeOwned>(
        &self,
        prompt: impl Into<String>,
        options: Options,
    ) -> Result<T> {
        self.query_with(prompt, options.output::<T>()).await?.parse()
    }
}

impl Session {
    /// Takes the next turn, and returns the answer as a `T`.
    pub async fn query_as<T: JsonSchema + DeserializeOwned>(&self, prompt: impl Into<String>) -> Result<T> {
        self.query_as_with(prompt, Options::new()).await
    }

    /// [`query_as`](Self::query_as), with options for this turn.
    pub async fn query_as_with<T: JsonSchema + DeserializeOwned>(
        &self,
        prompt: impl Into<String>,
        options: Options,
    ) -> Result<T> {
        self.query_with(prompt, options.output::<T>()).await?.parse()
    }
}
