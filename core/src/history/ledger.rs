//! Collects the usage and the recorded costs of a transcript. Each reply counts once, however many lines and forks
//! repeat it.

use foldhash::{HashMap, HashMapExt, HashSet};

use super::{
    cost::CostState,
    entry::{self, Entry, Key},
    scope::ScopedTranscript,
    store::Problems,
    tokens::{Billing, advisor_calls},
    transcript::FileProblems,
};
use crate::{encoding::json::Text, types::Usage};

/// One request to one model.
pub(super) struct ModelRequest {
    pub usage: Usage,
    pub billing: Billing,
    /// An index into its ledger's `models`.
    pub model: usize,
}

pub(super) struct Reply {
    pub id: Key,
    request: Option<Key>,
    /// The uuid of the reply's first line, if there is no request id. It distinguishes replies that share an id. It is
    /// None in a fork that gave its lines new uuids.
    origin: Option<Key>,
    pub charge: ModelRequest,
    pub advisors: Box<[ModelRequest]>,
    /// The oldest CLIs wrote a cost on each reply.
    pub cost: Option<f64>,
    pub time: Option<i64>,
    /// How many running totals precede it in its file.
    pub totals_before: usize,
}

impl Reply {
    pub fn charges(&self) -> impl Iterator<Item = &ModelRequest> {
        std::iter::once(&self.charge).chain(&self.advisors)
    }

    /// The sum of all tokens. Of several copies of a reply, the largest is the final one.
    fn total_tokens(&self) -> u64 {
        self.charges().map(|charge| entry::total_tokens(charge.usage)).fold(0, u64::saturating_add)
    }
}

#[derive(Default)]
pub(super) struct Ledger {
    pub replies: Vec<Reply>,
    pub costs: Vec<CostState>,
    pub models: Vec<String>,
    pub began: Option<i64>,
    pub created: Option<std::time::SystemTime>,
    pub problems: Problems,
}

impl Ledger {
    /// Whether it has replies from before it began, which a fork copies from its origin.
    pub fn has_inherited_replies(&self) -> bool {
        self.replies.iter().any(|reply| reply.time.zip(self.began).is_some_and(|(time, began)| time < began))
    }

    pub fn read(source: &ScopedTranscript) -> Self {
        let mut ledger = Self::default();
        let Some(transcript) = source.file.open_or_note(&mut ledger.problems) else { return ledger };
        let mut damage = FileProblems::default();
        let mut positions = HashMap::new();
        let mut last = None::<usize>;
        transcript.each_entry(0..transcript.length, &mut damage, |_, entry| {
            ledger.began = ledger.began.or_else(|| entry.time());
            for state in ledger.costs.iter_mut().rev().take_while(|state| state.resumed.is_none()) {
                state.resumed = entry.time();
            }
            match entry.kind {
                "assistant" => last = ledger.add(entry, &mut positions).or(last),
                "cost-state" => {
                    let reply = last.map(|at| &ledger.replies[at]);
                    let time = reply.and_then(|reply| reply.time).or(ledger.began);
                    ledger.costs.extend(CostState::new(entry, reply.map(|reply| reply.id), time));
                }
                _ => {}
            }
        });
        ledger.created = source.file.path.metadata().and_then(|metadata| metadata.created()).ok();
        ledger.problems = transcript.report(damage);
        ledger
    }

    fn add(&mut self, entry: &Entry, positions: &mut HashMap<(Key, Option<Key>), usize>) -> Option<usize> {
        let usage = entry.usage?;
        let id = Key::from(entry.message_id.or(entry.uuid)?);
        let request = entry.request_id.map(Key::from);
        let advisors = advisor_calls(entry.iterations.unwrap_or_default())
            .into_iter()
            .map(|call| ModelRequest {
                usage: call.usage,
                billing: call.billing,
                model: self.model_index(call.model),
            })
            .collect();
        let reply = Reply {
            id,
            request,
            origin: entry.uuid.filter(|_| request.is_none() && !entry.is_forked).map(Key::from),
            charge: ModelRequest { usage, billing: entry.billing, model: self.model_index(entry.model) },
            advisors,
            cost: entry.cost,
            time: None,
            totals_before: self.costs.len(),
        };
        let position = *positions.entry((id, request)).or_insert(self.replies.len());
        match self.replies.get_mut(position) {
            None => self.replies.push(Reply { time: entry.time(), ..reply }),
            // If two copies have equal counts, the later one may add the speed or the web searches.
            Some(known) if reply.total_tokens() >= known.total_tokens() => {
                known.cost = reply.cost.or(known.cost);
                known.charge = reply.charge;
                known.advisors = reply.advisors;
            }
            Some(_) => {}
        }
        Some(position)
    }

    /// The index of a model in `models`, to which it is added if it is new.
    fn model_index(&mut self, name: Option<Text>) -> usize {
        let name = name.map_or("", Text::plain);
        self.models.iter().rposition(|model| model == name).unwrap_or_else(|| {
            self.models.push(name.into());
            self.models.len() - 1
        })
    }
}

/// Removes duplicate replies. Returns each reply's largest copy, with the index of the first ledger that has it.
pub(super) fn distinct_replies<'a>(ledgers: &[&'a Ledger]) -> Vec<(usize, &'a Reply)> {
    let mut replies = Vec::<(usize, &Reply)>::new();
    let mut positions = HashMap::new();
    for (file, ledger) in ledgers.iter().enumerate() {
        // Replies without tokens are skipped: the CLI's synthetic ones, and those that a fork preserved through a
        // compaction.
        for reply in ledger.replies.iter().filter(|reply| entry::total_tokens(reply.charge.usage) > 0) {
            let position = *positions.entry((reply.id, reply.request, reply.origin)).or_insert(replies.len());
            match replies.get_mut(position) {
                Some(known) if reply.total_tokens() > known.1.total_tokens() => *known = (file, reply),
                Some(_) => {}
                None => replies.push((file, reply)),
            }
        }
    }
    let originals: HashSet<_> =
        replies.iter().filter_map(|(_, reply)| reply.origin.and(Some(reply.id))).collect();
    replies.retain(|(_, reply)| reply.request.or(reply.origin).is_some() || !originals.contains(&reply.id));
    replies
}
