//! Merges what the threads of a pass gathered, and writes each aggregate's value.

use std::cmp::Ordering;

use super::dictionary::Dictionary;
use super::folds::{Extreme, Sum};
use super::pass::{Partial, Pass, Share};
use crate::data::{Held, Item, Out, Type, listing_order};
use crate::expr::Fold;
use crate::limits::{Fault, Result, memory};

pub struct Totals<'a> {
    pass: &'a Pass<'a>,
    /// By job, then by thread.
    partials: Vec<Vec<Partial>>,
    /// By feed.
    dictionaries: Vec<Option<Dictionary>>,
}

impl<'a> Totals<'a> {
    /// Merges the dictionaries, and renumbers whatever is counted by their numbers.
    pub fn merge(pass: &'a Pass<'a>, shares: Vec<Share>) -> Result<Self> {
        let (feeds, intakes) = (&pass.layout.feeds, &pass.layout.intakes);
        let mut totals = Self {
            pass,
            partials: intakes.iter().map(|_| Vec::new()).collect(),
            dictionaries: feeds.iter().map(|_| None).collect(),
        };
        for Share { mut partials, dictionaries } in shares {
            for (feed, theirs) in dictionaries.into_iter().enumerate() {
                let (Some(ours), Some(theirs)) = (&mut totals.dictionaries[feed], &theirs) else {
                    totals.dictionaries[feed] = totals.dictionaries[feed].take().or(theirs);
                    continue;
                };
                let numbers = ours.merge(theirs)?;
                for (_, partial) in intakes
                    .iter()
                    .zip(&mut partials)
                    .filter(|(intake, _)| intake.fold == Fold::Split && intake.args[0] == feed)
                {
                    let old = std::mem::replace(&mut partial.trues, vec![0; ours.len()]);
                    numbers.iter().zip(old).for_each(|(&number, count)| partial.trues[number as usize] = count);
                }
            }
            totals.partials.iter_mut().zip(partials).for_each(|(all, partial)| all.push(partial));
        }
        Ok(totals)
    }

    pub fn finish(&mut self, job: usize) -> Result<Held> {
        let (pass, partials) = (self.pass, std::mem::take(&mut self.partials[job]));
        let (intake, values) = (&pass.layout.intakes[job], &pass.evaluation.family[0].values);
        let aggregate = &pass.evaluation.program().aggregates[intake.job.aggregate as usize];
        let end = partials.iter().filter_map(|partial| partial.end.clone()).min_by_key(|end| end.0);
        let found = end.map(|(row, outcome)| outcome.map(|()| row)).transpose()?;
        if intake.fold == Fold::List {
            return Ok(pass.listings[job].finish(partials.into_iter().map(|partial| partial.arena).collect()));
        }
        let ty = intake.args.first().map_or(&Type::Nothing, |&feed| pass.feed_type(feed));
        let located = |fault: Fault| fault.at(format_args!("in `{}`", aggregate.site.excerpt()));
        Held::new(aggregate.ty.width(), |out| {
            match intake.fold {
                Fold::Count if intake.filter.is_none() => out.int(pass.rows.try_into().map_err(|_| Fault::overflow())?),
                Fold::Count => out.int(partials.iter().map(|partial| partial.sum.count as i64).sum()),
                Fold::Sum | Fold::Mean => {
                    let mut sum = Sum::default();
                    partials.into_iter().try_for_each(|partial| sum.merge(partial.sum, values))?;
                    match intake.fold {
                        Fold::Sum => sum.write(ty, values, out).map_err(located)?,
                        _ => out.optional(
                            (sum.count > 0).then(|| sum.over(sum.count)).transpose().map_err(located)?,
                            2,
                            Out::fraction,
                        ),
                    }
                }
                Fold::Least | Fold::Greatest => {
                    let (mut best, better) = (
                        Extreme::default(),
                        if intake.fold == Fold::Least { Ordering::Less } else { Ordering::Greater },
                    );
                    for held in partials.iter().filter_map(|partial| partial.extreme.0.as_ref()) {
                        best.add(ty, held.words(), 1, better, values)?;
                    }
                    out.bool(best.0.is_some());
                    best.0.map_or(Ok(()), |best| out.copy(best.item(ty)))?;
                }
                Fold::First => {
                    out.bool(found.is_some());
                    if aggregate.ty.width() > 1 {
                        self.show(job, found.as_slice(), |item| out.copy(item))?;
                    }
                }
                _ => self.write_keyed(job, &partials, out)?,
            }
            Ok(())
        })
    }

    /// Evaluates a job's last argument on some ascending rows.
    fn show(&self, job: usize, rows: &[u64], mut visit: impl FnMut(Item<'_>) -> Result<()>) -> Result<()> {
        let (evaluation, job) = (self.pass.evaluation, self.pass.layout.intakes[job].job);
        let args = &evaluation.program().aggregates[job.aggregate as usize].args;
        evaluation.each_row(job.member, args[args.len() - 1], self.pass.captured, rows, |_, item| visit(item?))
    }

    fn write_keyed(&self, job: usize, partials: &[Partial], out: &mut Out<'_>) -> Result<()> {
        let intake = &self.pass.layout.intakes[job];
        // With no rows there is no dictionary, and zeros spell both 0 and the empty list.
        let Some(dictionary) = &self.dictionaries[intake.args[0]] else { return Ok(()) };
        if intake.fold == Fold::Distinct {
            out.int(dictionary.len() as i64);
            return Ok(());
        }
        let (ty, held) = (Type::list(self.pass.feed_type(intake.args[0]).clone()), dictionary.values()?);
        let (keys, width) = (held.item(&ty), self.pass.feed_type(intake.args[0]).width());
        if intake.fold == Fold::Split {
            let split = |number: usize| {
                let trues = partials.iter().filter_map(|partial| partial.trues.get(number)).sum::<u64>();
                [(number, 0, dictionary.counts()[number] - trues), (number, 1, trues)]
            };
            let entries = (0..dictionary.len()).flat_map(split).filter(|entry| entry.2 > 0);
            let mut list = out.list(entries.clone().count(), width + 2)?;
            for (number, outcome, count) in entries {
                list.copy(keys.get(number))?;
                list.words(&[outcome, count]);
            }
            return Ok(());
        }
        let order = listing_order(keys, false, &self.pass.evaluation.family[0].values)?;
        if intake.fold == Fold::Witnesses {
            return self.write_witnesses(job, keys, &order, &dictionary.first_rows, out);
        }
        let counted = usize::from(intake.fold == Fold::Tally);
        let mut list = out.list(order.len(), width + counted)?;
        for number in order.into_iter().map(|number| number as usize) {
            list.copy(keys.get(number))?;
            list.words(&dictionary.counts()[number..][..counted]);
        }
        Ok(())
    }

    /// From the distinct pairs of key and outcome: a mixed key's witnesses are the first rows of its two earliest pairs.
    fn write_witnesses(
        &self,
        job: usize,
        pairs: Item<'_>,
        order: &[u64],
        first_rows: &[u64],
        out: &mut Out<'_>,
    ) -> Result<()> {
        let key = |number: u64| pairs.get(number as usize).parts().next().unwrap_or(pairs);
        // Each witness's row, and its place among the witnesses.
        let (mut mixed, mut witnesses) = (Vec::new(), Vec::new());
        memory::afford(32 * order.len() as u64)?;
        for outcomes in order.chunk_by(|&a, &b| key(a).equals(key(b))).filter(|outcomes| outcomes.len() > 1) {
            let rows = outcomes.iter().map(|&number| first_rows[number as usize]);
            let [one, other] = rows.fold([u64::MAX; 2], |[one, other], row| [one.min(row), other.min(one.max(row))]);
            witnesses.extend([(one, 2 * mixed.len()), (other, 2 * mixed.len() + 1)]);
            mixed.push(outcomes[0]);
        }
        let Some(&first) = mixed.first() else { return Ok(()) };
        let (evaluation, job_of) = (self.pass.evaluation, self.pass.layout.intakes[job].job);
        evaluation.family[0].watch.sort(&mut witnesses, |a, b| a.0.cmp(&b.0))?;
        let record = evaluation.program().aggregates[job_of.aggregate as usize].ty.item().map_or(0, |ty| ty.width());
        let (key_width, rows) = (key(first).words.len(), witnesses.iter().map(|witness| witness.0).collect::<Vec<_>>());
        let records = out.lists(1, mixed.len(), record)?;
        for (place, &number) in mixed.iter().enumerate() {
            Out::new(&mut records[place * record..], out.arena).copy(key(number))?;
        }
        let mut places = witnesses.iter().map(|witness| witness.1);
        self.show(job, &rows, |item| {
            let place = places.next().unwrap_or_default();
            let start = place / 2 * record + key_width + place % 2 * item.words.len();
            Out::new(&mut records[start..], out.arena).copy(item)
        })
    }
}
