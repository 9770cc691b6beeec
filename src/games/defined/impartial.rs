//! The game `impartial`.

use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use smallvec::smallvec;

use super::misere::Misere;
use super::search::{Goal, Rows, Search};
use super::spelling::Folds;
use super::{MoveRule, moves, splits};
use crate::data::{Item, Out, Type};
use crate::games::impartial_columns::{GRUNDY, LOST, PLAY, REMOTENESS, SUSPENSE, measure_in, play_of, winning_moves};
use crate::games::listed::{self, P, POSITIONS};
use crate::games::{Declaration, Open, Reader, Setup, Solve};
use crate::limits::{Fault, Result, memory};
use crate::theory::impartial::{Judge, Measure, Play};

pub static IMPARTIAL: Declaration = Declaration {
    name: "impartial",
    about: "Any impartial game, given by `moves` or by `splits`. The rows are the items of `positions`: integers, \
            lists, words or text. A move may lead outside that list, and is followed however deep the game. A cycle \
            is an error that shows the cycle. With `moves`, `lost` takes the options in order and stops at the first \
            lost one, so it reports only a cycle that it meets. With `splits`, normal play adds the parts by the \
            Sprague-Grundy theorem, and misère play is solved over multisets of parts.",
    params: &[PLAY],
    rules: &[
        POSITIONS,
        moves(RULES[0], "The positions that one move reaches from `p`."),
        splits(RULES[1], "For each move from `p`, the list of independent positions that it leaves."),
    ],
    columns: &[
        P,
        LOST,
        GRUNDY,
        REMOTENESS.needs_rule(RULES[0]),
        SUSPENSE.needs_rule(RULES[0]),
        winning_moves(|position| Type::list(position.clone())).costly().needs_rule(RULES[0]),
    ],
    facts: &[],
    open: Open::Position,
    position: Clone::clone,
    example: r#"[params]
upto = 100

[rules]
positions = "range(upto + 1)"     # the rows, in column p
moves = "[p - s * s for s in range(1, isqrt(p) + 1)]"   # take a square

[stats]
losing = "rows.list(p, where=lost)"
largest = "rows.max(grundy)"
"#,
    check: |params| listed::check(params).and(MoveRule::given(params, RULES).map(drop)),
    lane: None,
    shares: |_, _| false,
    estimate: listed::estimate,
    start,
};

const RULES: [&str; 2] = ["moves", "splits"];
const POSITION: usize = 0;
const WINNING_MOVES: usize = 5;

fn start(setup: Setup) -> Result<Box<dyn Solve>> {
    let rule = MoveRule::given(&setup.lanes[0], RULES).map_err(|refusal| Fault::invalid(refusal.message))?;
    let (play, rows) = (play_of(&setup.lanes[0]), Rows::new(setup));
    if rule.splits {
        let goal = Goal {
            rules: smallvec![rule],
            decisive: None,
            valuation: Box::new(|| {
                let mut judge = Judge::new(Measure::Grundy, Play::Normal);
                let nim_sum = |parts: &[u32]| u64::from(parts.iter().fold(0, |sum, part| sum ^ part));
                Box::new(move |[moves, _]| Ok(judge.number(moves.sums().map(nim_sum))))
            }),
        };
        let sums = || [Measure::Lost, Measure::Grundy].map(|measure| Mutex::new(Misere::new(measure)));
        return Ok(Box::new(BySplits { normal: Search::new(rows, goal), misere: (play == Play::Misere).then(sums) }));
    }
    let search = |measure| {
        let goal = Goal {
            rules: smallvec![rule],
            decisive: (measure == Measure::Lost).then_some(1),
            valuation: Box::new(move || {
                let mut judge = Judge::new(measure, play);
                Box::new(move |[moves, _]| Ok(judge.number_of(moves.numbers)))
            }),
        };
        Search::new(rows.clone(), goal)
    };
    Ok(Box::new(ByMoves { searches: Measure::ALL.map(search), rows, play }))
}

struct ByMoves {
    rows: Arc<Rows>,
    play: Play,
    /// By measure.
    searches: [Search; 4],
}

impl ByMoves {
    /// The other measures that rows are asked for. Each tells who loses, and where it succeeds so would `lost`.
    fn others(&self) -> impl Iterator<Item = (Measure, &Search)> {
        let wanted = (2..WINNING_MOVES).filter(|&column| self.rows.setup.wanted.has(column));
        wanted.map(|column| (measure_in(column), &self.searches[column - 1]))
    }

    fn lost(&self, position: &[u64]) -> Result<bool> {
        if let Some((measure, search)) = self.others().find(|(_, search)| search.is_prepared())
            && let Some(number) = search.known(position)?
        {
            return Ok(measure.is_lost(self.play, number.into()));
        }
        Ok(self.searches[Measure::Lost as usize].number(position)? == 1)
    }

    fn fill(&self, measure: Measure, positions: &[u64], numbers: &mut [u64]) -> Result<()> {
        match self.others().find(|(_, search)| measure == Measure::Lost && search.is_prepared()) {
            Some((other, search)) => {
                search.numbers(positions, numbers)?;
                numbers.iter_mut().for_each(|number| *number = other.is_lost(self.play, *number).into());
                Ok(())
            }
            None => self.searches[measure as usize].numbers(positions, numbers),
        }
    }

    fn winning_moves(&self, position: Item<'_>, out: &mut Out<'_>) -> Result<()> {
        let Rows { setup, spelling, .. } = &*self.rows;
        let mut caller = setup.rules.caller(RULES[0])?;
        let options = match caller.call(position.words) {
            Ok(options) => options,
            Err(fault) => {
                return Err(self.rows.trail().at(fault, spelling.symbols(position.words, &mut Folds::default())?));
            }
        };
        let mut lost = memory::filled(0, options.len() as u64)?;
        match self.others().find(|(_, search)| search.is_prepared()) {
            // Only what a prepared measure has solved is known to be free of failures.
            Some((_, search)) if search.known(position.words)?.is_some() => {
                self.fill(Measure::Lost, options.body(), &mut lost)?;
            }
            _ => self.searches[Measure::Lost as usize].numbers(options.body(), &mut lost)?,
        }
        let mut wins: Vec<_> = options.items().zip(lost).filter(|&(_, lost)| lost == 1).map(|(win, _)| win).collect();
        wins.sort_by(|a, b| a.order(*b, &setup.values));
        wins.dedup_by(|a, b| a.equals(*b));
        let mut list = out.list(wins.len(), spelling.width)?;
        wins.into_iter().try_for_each(|win| list.copy(win))
    }
}

impl Solve for ByMoves {
    fn rows(&self) -> Result<u64> {
        self.rows.listed.count()
    }

    fn prepare(&self, column: usize) -> Result<()> {
        match column {
            POSITION | WINNING_MOVES => self.rows().map(drop),
            _ if measure_in(column) == Measure::Lost
                && self.others().next().is_some_and(|(_, search)| search.prepare().is_ok()) =>
            {
                Ok(())
            }
            _ => self.searches[column - 1].prepare(),
        }
    }

    fn reader(&self) -> Box<dyn Reader + '_> {
        Box::new(|_, column, rows: Range<u64>, out: &mut Out<'_>| {
            if column == POSITION {
                return self.rows.listed.fill(rows, out);
            }
            let numbers = out.take((rows.end - rows.start) as usize);
            self.fill(measure_in(column), self.rows.listed.words(rows)?, numbers)
        })
    }

    fn at(&self, _lane: usize, position: Item<'_>, column: usize, out: &mut Out<'_>) -> Result<()> {
        match column {
            POSITION => out.copy(position)?,
            WINNING_MOVES => self.winning_moves(position, out)?,
            _ if measure_in(column) == Measure::Lost => out.bool(self.lost(position.words)?),
            _ => out.int(self.searches[column - 1].number(position.words)?.into()),
        }
        Ok(())
    }
}

struct BySplits {
    /// Grundy values in normal play. In misère play it is run first, to find any cycle or failure of the rule.
    normal: Search,
    /// By measure, in misère play.
    misere: Option<[Mutex<Misere>; 2]>,
}

impl BySplits {
    /// A column of a position with this normal Grundy value.
    fn word(&self, column: usize, position: &[u64], grundy: u64) -> Result<u64> {
        match &self.misere {
            Some(sums) => sums[column - 1].lock().number(&self.normal.rows, RULES[1], position),
            None if measure_in(column) == Measure::Lost => Ok((grundy == 0).into()),
            None => Ok(grundy),
        }
    }
}

impl Solve for BySplits {
    fn rows(&self) -> Result<u64> {
        self.normal.rows.listed.count()
    }

    fn prepare(&self, column: usize) -> Result<()> {
        if column == POSITION {
            return self.rows().map(drop);
        }
        self.normal.prepare()?;
        let mut rows = self.normal.rows.listed.all()?.items().take_while(|_| self.misere.is_some());
        rows.try_for_each(|row| self.word(column, row.words, 0).and(self.normal.rows.setup.watch.check()))
    }

    fn reader(&self) -> Box<dyn Reader + '_> {
        let Rows { listed, spelling, .. } = &*self.normal.rows;
        Box::new(|_, column, rows: Range<u64>, out: &mut Out<'_>| {
            if column == POSITION {
                return listed.fill(rows, out);
            }
            let (words, positions) = (out.take((rows.end - rows.start) as usize), listed.words(rows)?);
            self.normal.numbers(positions, words)?;
            for (place, word) in words.iter_mut().enumerate() {
                *word = self.word(column, &positions[place * spelling.width..][..spelling.width], *word)?;
            }
            Ok(())
        })
    }

    fn at(&self, _lane: usize, position: Item<'_>, column: usize, out: &mut Out<'_>) -> Result<()> {
        if column == POSITION {
            return out.copy(position);
        }
        out.words(&[self.word(column, position.words, self.normal.number(position.words)?.into())?]);
        Ok(())
    }
}
