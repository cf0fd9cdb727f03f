//! What one transcript spent, and each reply once however many lines and forks repeat it.

use foldhash::{HashMap, HashMapExt, HashSet};

use super::{
    cost::CostState,
    entry::{self, Entry, Key},
    scope::Member,
    store::Problems,
    tokens::{Billing, advisor_calls},
    transcript::Damage,
};
use crate::{encoding::json::Text, types::Usage};

/// One request to one model.
pub(super) struct Charge {
    pub usage: Usage,
    pub billing: Billing,
    /// An index into its ledger's `models`.
    pub model: usize,
}

pub(super) struct Reply {
    pub id: Key,
    request: Option<Key>,
    /// Without a request id, the uuid of its first line tells replies apart that share an id.
    /// It is absent in a fork that gave its lines new uuids.
    origin: Option<Key>,
    pub charge: Charge,
    pub advisors: Box<[Charge]>,
    /// The oldest CLIs wrote a cost on each reply.
    pub cost: Option<f64>,
    pub time: Option<i64>,
    /// How many running totals precede it in its file.
    pub totals_before: usize,
}

impl Reply {
    pub fn charges(&self) -> impl Iterator<Item = &Charge> {
        std::iter::once(&self.charge).chain(&self.advisors)
    }

    /// Orders the copies of one reply.
    fn size(&self) -> u64 {
        self.charges().map(|charge| entry::size(charge.usage)).fold(0, u64::saturating_add)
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
    pub fn has_inherited(&self) -> bool {
        self.replies.iter().any(|reply| reply.time.zip(self.began).is_some_and(|(time, began)| time < began))
    }

    pub fn read(member: &Member) -> Self {
        let mut ledger = Self::default();
        let Some(transcript) = member.file.open_or_note(&mut ledger.problems) else { return ledger };
        let mut damage = Damage::default();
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
        ledger.created = member.file.path.metadata().and_then(|metadata| metadata.created()).ok();
        ledger.problems = transcript.report(damage);
        ledger
    }

    fn add(&mut self, entry: &Entry, positions: &mut HashMap<(Key, Option<Key>), usize>) -> Option<usize> {
        let usage = entry.usage?;
        let id = Key::from(entry.message_id.or(entry.uuid)?);
        let request = entry.request_id.map(Key::from);
        let advisors = advisor_calls(entry.iterations.unwrap_or_default())
            .into_iter()
            .map(|call| Charge { usage: call.usage, billing: call.billing, model: self.model(call.model) })
            .collect();
        let reply = Reply {
            id,
            request,
            origin: entry.uuid.filter(|_| request.is_none() && !entry.is_forked).map(Key::from),
            charge: Charge { usage, billing: entry.billing, model: self.model(entry.model) },
            advisors,
            cost: entry.cost,
            time: None,
            totals_before: self.costs.len(),
        };
        let position = *positions.entry((id, request)).or_insert(self.replies.len());
        match self.replies.get_mut(position) {
            None => self.replies.push(Reply { time: entry.time(), ..reply }),
            // Of two copies with equal counts, the later may have gained its speed or its searches.
            Some(known) if reply.size() >= known.size() => {
                known.cost = reply.cost.or(known.cost);
                known.charge = reply.charge;
                known.advisors = reply.advisors;
            }
            Some(_) => {}
        }
        Some(position)
    }

    fn model(&mut self, name: Option<Text>) -> usize {
        let name = name.map_or("", Text::plain);
        self.models.iter().rposition(|model| model == name).unwrap_or_else(|| {
            self.models.push(name.into());
            self.models.len() - 1
        })
    }
}

/// Each reply's largest copy, with the position of the first file that has it.
pub(super) fn distinct<'a>(ledgers: &[&'a Ledger]) -> Vec<(usize, &'a Reply)> {
    let mut replies = Vec::<(usize, &Reply)>::new();
    let mut positions = HashMap::new();
    for (file, ledger) in ledgers.iter().enumerate() {
        // Replies that the CLI made up, and those that a fork kept through a compaction, have no tokens.
        for reply in ledger.replies.iter().filter(|reply| entry::size(reply.charge.usage) > 0) {
            let position = *positions.entry((reply.id, reply.request, reply.origin)).or_insert(replies.len());
            match replies.get_mut(position) {
                Some(known) if reply.size() > known.1.size() => *known = (file, reply),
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
