//! The keys that identify prompts in a checkpoint. Files on users' disks hold them, so they must not change.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};
use uuid::Uuid;

use crate::{encoding::order::Ordered, types::*};

/// Gives a request the same key in each run, wherever it stands in the list.
///
/// A request that is made three times gets three keys, so that it is run three times.
#[derive(Default)]
pub(crate) struct KeyGenerator {
    /// The digests of the requests so far. Only 64 bits of each are kept, because there may be millions.
    seen: HashSet<u64>,
    /// How often each request has been repeated, if it has been.
    repeats: HashMap<u64, u64>,
}

impl KeyGenerator {
    pub fn next(
        &mut self,
        id: Option<&Value>,
        prompt: &str,
        input: Option<&str>,
        options: Option<&Value>,
    ) -> Uuid {
        // `Ordered` leaves out the notes on key order, which depend on the build.
        let mut request = json!((id, prompt, input, options.map(Ordered::new)));
        request.sort_all_objects();
        let digest = Uuid::new_v5(&Uuid::NAMESPACE_OID, request.to_string().as_bytes());
        let (short_digest, _) = digest.as_u64_pair();
        let mut repeat = 0;
        if !self.seen.insert(short_digest) {
            let count = self.repeats.entry(short_digest).or_default();
            *count += 1;
            repeat = *count;
        }
        Uuid::new_v5(&digest, &repeat.to_le_bytes())
    }

    /// The key covers all of the job's own options, and a fixed few of `shared`. The fingerprint covers the rest.
    pub(super) fn next_for_job(&mut self, job: &Job, shared: &Options) -> Result<Uuid> {
        let question = Options {
            input: shared.input.clone(),
            attachments: shared.attachments.clone(),
            schema: shared.schema.clone(),
            model: shared.model.clone(),
            system_prompt: shared.system_prompt.clone(),
            system_prompt_file: shared.system_prompt_file.clone(),
            append_system_prompt: shared.append_system_prompt.clone(),
            append_system_prompt_file: shared.append_system_prompt_file.clone(),
            ..Options::new()
        };
        let mut options = question.merged(&job.options);
        let input = options.input.take();
        let options = serde_json::to_value(options).map_err(|cause| Error::invalid("options", cause))?;
        let options = Some(&options).filter(|options| **options != json!({}));
        Ok(self.next(None, &job.prompt, input.as_deref(), options))
    }
}
