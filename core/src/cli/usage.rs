//! `towline usage`.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use clap::{Args, ValueEnum, ValueHint};
use console::{measure_text_width, style};

use super::{
    exit::Outcome,
    flags::Scope,
    ids::StoredIds,
    mismatch, stdio,
    table::{self, Column},
    text,
};
use crate::{history, types::*};

const BAR_WIDTHS: std::ops::RangeInclusive<usize> = 10..=40;

#[derive(Args)]
#[command(
    after_help = "Cost is at API prices, which a subscription is not charged. ~ marks an estimate, and + a figure that leaves out replies with no price."
)]
pub(super) struct Arguments {
    /// What each row stands for
    #[arg(long, value_enum, default_value_t = Grouping::Day)]
    by: Grouping,
    /// What the bars show [default: cost if every row has one, else tokens]
    #[arg(long, value_enum)]
    chart: Option<Measure>,
    #[command(flatten)]
    scope: Scope,
    /// The zone of days, such as Europe/Paris [default: the local one]
    #[arg(long, value_name = "ZONE")]
    time_zone: Option<String>,
    /// A JSON file of dollars per million tokens, such as {"my-model": {"input": 3, "output": 15}}
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    prices: Option<PathBuf>,
    /// Claude Code's directory [default: CLAUDE_CONFIG_DIR, or ~/.claude]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    config_dir: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Grouping {
    Day,
    Project,
    Model,
    Session,
}

#[derive(Clone, Copy, ValueEnum)]
enum Measure {
    Cost,
    Tokens,
}

pub(super) fn run(arguments: Arguments, json: bool) -> Outcome {
    let Arguments { by, chart, scope, time_zone, prices, config_dir } = arguments;
    let prices = prices.as_deref().map(read_prices).transpose()?;
    let Scope { project, since, until } = scope;
    let options = UsageOptions { config_dir, project, since, until, time_zone, prices, ..Default::default() };
    let report = stdio::with_spinner("Adding up usage", || history::get_usage(&options))?;
    if json {
        return stdio::print([text::json(&report)]);
    }
    if report.by_session.is_empty() {
        stdio::note("No usage was found.");
    } else {
        let ids = StoredIds::read(options.config_dir.as_deref())?;
        stdio::print(lines(&report, by, chart, &ids))?;
        explain_marks(&report);
    }
    stdio::warn_of(&report.problems);
    Ok(())
}

fn read_prices(path: &Path) -> Result<BTreeMap<String, ModelPrice>> {
    let unreadable =
        |cause: String| Error::invalid("prices", format!("cannot read {}: {cause}", path.display()));
    let bytes = std::fs::read(path).map_err(|cause| unreadable(cause.to_string()))?;
    let prices = serde_json::from_slice(&bytes).map_err(|cause| unreadable(cause.to_string()))?;
    mismatch::typed(prices).map_err(unreadable)
}

fn explain_marks(report: &UsageReport) {
    if let Some(estimated) = report.total.estimated_cost {
        let estimated = text::dollars(Some(estimated));
        stdio::note(format!("~ {estimated} is estimated from tokens."));
    }
    if report.total.unpriced_replies > 0 {
        let count = report.total.unpriced_replies;
        stdio::note(format!("Replies with no price: {count}. See --prices."));
    }
}

fn lines(report: &UsageReport, by: Grouping, chart: Option<Measure>, ids: &StoredIds) -> Vec<String> {
    let (groups, key, label): (_, _, &dyn Fn(&str) -> String) = match by {
        Grouping::Day => (&report.by_day, ("DAY", Column::Fixed), &text::line),
        Grouping::Project => (&report.by_project, ("PROJECT", Column::Path), &|path| text::path(path)),
        Grouping::Model => (&report.by_model, ("MODEL", Column::Prose), &text::line),
        Grouping::Session => (&report.by_session, ("SESSION", Column::Fixed), &|id| ids.short(id)),
    };
    let has_costs = groups.values().all(|totals| totals.cost.is_some());
    let measure = chart.unwrap_or(if has_costs { Measure::Cost } else { Measure::Tokens });
    let mut groups: Vec<_> =
        groups.iter().map(|(key, totals)| (label(key), totals, measure.of(totals))).collect();
    if by != Grouping::Day {
        groups.sort_by(|(.., first), (.., second)| second.total_cmp(first));
    }
    let is_narrow = table::is_narrow();
    let rows = groups.iter().map(|(label, totals, _)| row(label.clone(), totals, is_narrow));
    let rows: Vec<_> = rows.chain([row("Total".into(), &report.total, is_narrow)]).collect();
    let cache: &[&str] = if is_narrow { &["CACHE"] } else { &["CACHE WRITE", "CACHE READ"] };
    let numbers = [&["INPUT", "OUTPUT"], cache, &["COST"]].concat().into_iter();
    let columns: Vec<_> = [key].into_iter().chain(numbers.map(|title| (title, Column::Number))).collect();
    let width = table::width();
    let mut lines =
        table::render(&columns, &rows, width.map(|width| width.saturating_sub(BAR_WIDTHS.start() + 2)));
    if let Some(total) = lines.last_mut() {
        *total = style(&total).bold().to_string();
    }
    let amounts: Vec<_> = groups.iter().map(|(.., amount)| *amount).collect();
    append_bars(&mut lines, &amounts, measure, width);
    lines
}

/// Draws a bar beside each row of the table, if there is room. The first of `lines` is the heading.
fn append_bars(lines: &mut [String], amounts: &[f64], measure: Measure, width: Option<usize>) {
    let room =
        width.map_or(*BAR_WIDTHS.end(), |width| width.saturating_sub(measure_text_width(&lines[0]) + 2));
    if room < *BAR_WIDTHS.start() {
        return;
    }
    let room = room.min(*BAR_WIDTHS.end());
    let largest = amounts.iter().copied().fold(0.0, f64::max);
    let legend = match measure {
        Measure::Cost => "by cost",
        Measure::Tokens => "by tokens",
    };
    lines[0] += &format!("  {}", style(legend).dim());
    for (line, amount) in lines[1..].iter_mut().zip(amounts) {
        if *amount > 0.0 {
            *line += &format!("  {}", style(bar(amount / largest, room)).cyan());
        }
    }
}

fn row(label: String, totals: &UsageTotals, joins_cache: bool) -> Vec<String> {
    let [input, output, written, read] = tokens(totals);
    let cache = if joins_cache { vec![written.saturating_add(read)] } else { vec![written, read] };
    let counts = [input, output].into_iter().chain(cache).map(text::count);
    [label].into_iter().chain(counts).chain([cost(totals)]).collect()
}

fn cost(totals: &UsageTotals) -> String {
    let estimate = if totals.estimated_cost.is_some() { "~" } else { "" };
    let incomplete = if totals.cost.is_some() && totals.unpriced_replies > 0 { "+" } else { "" };
    format!("{estimate}{}{incomplete}", text::dollars(totals.cost))
}

fn tokens(totals: &UsageTotals) -> [u64; 4] {
    [
        totals.input_tokens,
        totals.output_tokens,
        totals.cache_creation_input_tokens,
        totals.cache_read_input_tokens,
    ]
}

impl Measure {
    fn of(self, totals: &UsageTotals) -> f64 {
        match self {
            Self::Cost => totals.cost.unwrap_or_default(),
            Self::Tokens => tokens(totals).iter().map(|count| *count as f64).sum(),
        }
    }
}

/// A bar with a resolution of an eighth of a cell. It is never empty, however small the share.
fn bar(share: f64, width: usize) -> String {
    let eighths = ((share * width as f64 * 8.0).round() as usize).max(1);
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}
