//! One pass over the rows, for many aggregates at once.

use std::cmp::Ordering;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::Evaluation;
use super::dictionary::Dictionary;
use super::finish::Totals;
use super::folds::{Extreme, Sum};
use super::layout::{Intake, Job, Layout};
use super::listing::Listing;
use super::worker::{MOST_ROWS, Worker, count_true, each_true};
use crate::data::{Arena, Held, Type};
use crate::expr::Fold;
use crate::limits::{Fault, Result, memory};

/// A pass that is over sooner than this never wakes another thread.
const ALONE: Duration = Duration::from_micros(300);

/// What one thread has gathered for one job. A fold uses the fields that it needs.
#[derive(Default)]
pub struct Partial {
    pub sum: Sum,
    pub extreme: Extreme,
    /// What its listed values point to.
    pub arena: Arena,
    /// For each key, the rows whose outcome is true.
    pub trues: Vec<u64>,
    /// The row that ended the job: by being the one sought, or by a fault.
    pub end: Option<(u64, Result<()>)>,
}

/// What one thread has gathered.
pub struct Share {
    pub partials: Vec<Partial>,
    /// By feed.
    pub dictionaries: Vec<Option<Dictionary>>,
}

pub struct Pass<'a> {
    pub evaluation: &'a Evaluation<'a>,
    pub layout: Layout,
    pub captured: &'a [u64],
    pub rows: u64,
    /// By job.
    pub listings: Vec<Listing>,
    next_row: AtomicU64,
    /// For each job, the row from which it needs no more.
    limits: Vec<AtomicU64>,
}

pub fn run(evaluation: &Evaluation<'_>, jobs: &[Job], captured: &[u64], rows: u64) -> Vec<Result<Held>> {
    let layout = Layout::of(evaluation, jobs);
    let limit = |intake: &Intake| match (intake.fold, intake.filter) {
        (Fold::Count, None) => AtomicU64::new(0),
        _ => AtomicU64::new(rows),
    };
    let limits = layout.intakes.iter().map(limit).collect();
    let listings = jobs.iter().map(|_| Listing::default()).collect();
    let pass = Pass { evaluation, layout, captured, rows, listings, next_row: AtomicU64::new(0), limits };
    evaluation.family[0].watch.begin_stage(0.9);
    let shares = Mutex::new(Vec::new());
    let work = |recruit: &mut dyn FnMut()| {
        let share = pass.work(recruit).inspect_err(|_| pass.next_row.store(rows, Relaxed));
        shares.lock().push(share);
    };
    rayon::in_place_scope(|scope| {
        work(&mut || (1..rayon::current_num_threads()).for_each(|_| scope.spawn(|_| work(&mut || ()))))
    });
    match shares.into_inner().into_iter().collect::<Result<_>>().and_then(|shares| Totals::merge(&pass, shares)) {
        Ok(mut totals) => (0..jobs.len()).map(|job| totals.finish(job)).collect(),
        Err(fault) => jobs.iter().map(|_| Err(fault.clone())).collect(),
    }
}

impl Pass<'_> {
    pub fn feed_type(&self, feed: usize) -> &Type {
        &self.evaluation.program().kernel(self.layout.feeds[feed].kernel).ir.ty
    }

    /// Takes batches until there are none. They grow while they are quick, since a row may take a nanosecond or a minute.
    fn work(&self, recruit: &mut dyn FnMut()) -> Result<Share> {
        let mut worker = Worker::new(self.evaluation, &self.layout, self.captured)?;
        let mut share = Share {
            partials: self.layout.intakes.iter().map(|_| Partial::default()).collect(),
            dictionaries: self.layout.feeds.iter().map(|_| None).collect(),
        };
        let began = Instant::now();
        let (mut size, mut last, mut last_report, mut is_alone) = (1, began, began, true);
        loop {
            let start = self.next_row.fetch_add(size, Relaxed);
            let is_open = |job: &usize| start < self.limits[*job].load(Relaxed);
            if !(0..self.limits.len()).any(|job| is_open(&job)) {
                return Ok(share);
            }
            worker.begin(start..self.rows.min(start + size));
            for job in (0..self.limits.len()).filter(is_open) {
                let partial = &mut share.partials[job];
                partial.end = self.take(job, &mut worker, partial, &mut share.dictionaries)?;
                if let Some((row, _)) = partial.end {
                    self.limits[job].fetch_min(row, Relaxed);
                }
            }
            let now = Instant::now();
            size = match (now - last).as_micros() {
                0..20 => 8 * size,
                20..300 => 2 * size,
                300..5000 => size,
                _ => size / 2,
            }
            .clamp(1, MOST_ROWS as u64);
            last = now;
            if now - last_report > ALONE {
                last_report = now;
                self.evaluation.family[0].watch.progress(start, self.rows)?;
                if std::mem::take(&mut is_alone) {
                    recruit();
                }
            }
        }
    }

    /// Folds the current batch into a job, and gives the row that ends the job if it is here.
    fn take(
        &self,
        job: usize,
        worker: &mut Worker<'_>,
        partial: &mut Partial,
        dictionaries: &mut [Option<Dictionary>],
    ) -> Result<Option<(u64, Result<()>)>> {
        let intake = &self.layout.intakes[job];
        let feeds = || intake.filter.iter().chain(&intake.args).copied();
        feeds().try_for_each(|feed| worker.evaluate(feed))?;
        let (start, values) = (worker.rows.start, &self.evaluation.family[0].values);
        if intake.fold == Fold::First
            && let Some(place) =
                intake.filter.map_or(Some(0), |filter| worker.output(filter).0.iter().position(|&truth| truth != 0))
        {
            return Ok(Some((start + place as u64, Ok(()))));
        }
        if let Some((row, fault)) = feeds().filter_map(|feed| worker.output(feed).2).min_by_key(|fault| fault.0) {
            return Ok(Some((*row, Err(fault.clone()))));
        }
        let Some(feed) = intake.args.first().copied().or(intake.filter) else { return Ok(None) };
        let (ty, (words, count, _)) = (self.feed_type(feed), worker.output(feed));
        let folded: Result<(), Fault> = match intake.fold {
            Fold::First => Ok(()),
            Fold::Count => {
                partial.sum.count += count_true(worker.truths(feed)?);
                Ok(())
            }
            Fold::Sum | Fold::Mean => partial.sum.add(ty, words, values),
            Fold::Least => partial.extreme.add(ty, words, count, Ordering::Less, values),
            Fold::Greatest => partial.extreme.add(ty, words, count, Ordering::Greater, values),
            Fold::List => self.listings[job].add(ty, words, count, worker.rows.clone(), &mut partial.arena),
            Fold::Distinct | Fold::Values | Fold::Tally | Fold::Witnesses | Fold::Split => {
                let dictionary = dictionaries[feed].get_or_insert_with(|| Dictionary::new(ty, self.rows));
                if std::mem::replace(&mut dictionary.batch, worker.batch) != worker.batch {
                    let picks = worker.picks(intake.filter);
                    dictionary.add(words, count, |place| start + u64::from(picks[place]))?;
                }
                if intake.fold == Fold::Split {
                    let new_keys = dictionary.len() - partial.trues.len();
                    memory::reserve(&mut partial.trues, new_keys)?;
                    partial.trues.resize(dictionary.len(), 0);
                    let (trues, numbers) = (&mut partial.trues[..], &dictionary.numbers[..]);
                    each_true(worker.truths(intake.args[1])?, |place| trues[numbers[place] as usize] += 1);
                }
                Ok(())
            }
        };
        Ok(folded.err().map(|fault| (start, Err(fault))))
    }
}
