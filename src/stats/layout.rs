//! What one pass computes for each batch. Jobs that read the same thing share it.

use super::Evaluation;
use crate::expr::Fold;

/// One aggregate of one member.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Job {
    pub aggregate: u32,
    pub member: usize,
}

/// A kernel's values, for the rows that another feed lets through.
#[derive(PartialEq)]
pub struct Feed {
    pub kernel: u32,
    pub member: usize,
    pub filter: Option<usize>,
    /// The source of each column that the kernel reads.
    pub sources: Vec<usize>,
}

/// The feeds of one job.
pub struct Intake {
    pub job: Job,
    pub fold: Fold,
    pub filter: Option<usize>,
    pub args: Vec<usize>,
}

#[derive(Default)]
pub struct Layout {
    /// A column and a lane each.
    pub sources: Vec<(usize, usize)>,
    pub feeds: Vec<Feed>,
    pub intakes: Vec<Intake>,
}

fn place_of<T: PartialEq>(list: &mut Vec<T>, entry: T) -> usize {
    list.iter().position(|other| *other == entry).unwrap_or_else(|| {
        list.push(entry);
        list.len() - 1
    })
}

impl Layout {
    pub fn of(evaluation: &Evaluation<'_>, jobs: &[Job]) -> Self {
        let mut layout = Self::default();
        for &job in jobs {
            let aggregate = &evaluation.program().aggregates[job.aggregate as usize];
            let filter = aggregate.filter.map(|kernel| layout.feed(evaluation, kernel, job.member, None));
            // What these two show is evaluated afterwards, for the few rows that they pick.
            let fed = aggregate.args.len() - usize::from(matches!(aggregate.fold, Fold::First | Fold::Witnesses));
            let args = aggregate.args[..fed]
                .iter()
                .map(|&kernel| layout.feed(evaluation, kernel, job.member, filter))
                .collect();
            layout.intakes.push(Intake { job, fold: aggregate.fold, filter, args });
        }
        layout
    }

    pub fn feed(&mut self, evaluation: &Evaluation<'_>, kernel: u32, member: usize, filter: Option<usize>) -> usize {
        let uses = &evaluation.program().kernel(kernel).ir.uses;
        let member = evaluation.family[member].first_alike(evaluation.family, &uses.params);
        let source = |&column: &u32| {
            let lane = if evaluation.subject.by_lane(column as usize) { evaluation.subject.lane(member) } else { 0 };
            place_of(&mut self.sources, (column as usize, lane))
        };
        let sources = uses.columns.iter().map(source).collect();
        place_of(&mut self.feeds, Feed { kernel, member, filter, sources })
    }
}
