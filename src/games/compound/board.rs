//! The components of one cell: from rulesets and heaps to numbers, and back to records.

use smallvec::SmallVec;

use crate::data::{Held, Item, Type};
use crate::games::Setup;
use crate::games::impartial_columns::{GRUNDY, LOST, REMOTENESS, SUSPENSE, play_of};
use crate::games::subtraction::amounts;
use crate::limits::{Fault, Result, fail, memory};
use crate::theory::compound::{Components, ENDED, Multisets};
use crate::theory::impartial::{Measure, Play};

/// The words that describe a component under one convention: four measures and an optional.
const ALONE_WIDTH: usize = 6;

pub fn record_type(ruleset: &Type) -> Type {
    let alone = || {
        let measures = [LOST, GRUNDY, REMOTENESS, SUSPENSE].map(|column| (column.name, (column.ty)(ruleset)));
        measures.into_iter().chain([("foreclosed", Type::optional(Type::Int))])
    };
    let conventions = ["normal", "misere"].map(|name| (name, Type::record(alone())));
    Type::record([("ruleset", ruleset.clone()), ("heap", Type::Int)].into_iter().chain(alone()).chain(conventions))
}

/// A *place* numbers a ruleset and a heap, ruleset by ruleset.
pub struct Board {
    pub components: Components,
    pub ranks: Multisets,
    pub record_width: usize,
    rulesets: Vec<Held>,
    /// The heaps of one ruleset, and the component at each place.
    heaps: usize,
    by_place: Vec<u32>,
}

impl Board {
    pub fn new(setup: &Setup) -> Result<Self> {
        let params = &setup.lanes[0];
        let (labels, heaps) = (params.get("rulesets").items().unwrap_or_default(), params.int("cap") as usize + 1);
        let mut by_place = memory::filled(ENDED, heaps.saturating_mul(labels.len()) as u64)?;
        let mut caller = params.has_rule("moves").then(|| setup.rules.caller("moves")).transpose()?;
        let (mut components, mut rulesets, mut options) = (Components::default(), Vec::new(), Vec::new());
        for (label, by_heap) in labels.iter().zip(by_place.chunks_exact_mut(heaps)) {
            let ruleset = Held::new(setup.open.width(), |out| out.value(label, &setup.open, &setup.values))?;
            let amounts = if caller.is_some() { Vec::new() } else { amounts(label).map_err(Fault::invalid)? };
            let mut variables = [ruleset.words(), &[0]].concat();
            for heap in 0..heaps {
                options.clear();
                options.extend(amounts.iter().map_while(|&amount| Some(by_heap[heap.checked_sub(amount as usize)?])));
                if let Some(caller) = &mut caller {
                    variables[ruleset.words().len()] = heap as u64;
                    let place = format_args!("at heap {heap} of ruleset {label}");
                    for option in caller.call(&variables).map_err(|fault| fault.at(place))?.items().map(Item::int) {
                        let Some(&component) = by_heap[..heap].get(option as usize) else {
                            fail!("`moves` must give smaller heaps that are not negative, but gives {option} {place}")
                        };
                        options.push(component);
                    }
                }
                by_heap[heap] = components.add(&mut options)?;
                if heap % 256 == 0 {
                    setup.watch.check()?;
                }
            }
            rulesets.push(ruleset);
        }
        let ranks = Multisets::new(components.count(), params.int("parts") as usize)?;
        let record_width = setup.open.width() + 1 + 3 * ALONE_WIDTH;
        Ok(Self { components, ranks, record_width, rulesets, heaps, by_place })
    }

    pub fn component_at(&self, place: usize) -> usize {
        self.by_place[place] as usize
    }

    /// The places of a list of rulesets and heaps, in order.
    pub fn places(&self, position: Item<'_>, setup: &Setup) -> Result<SmallVec<[usize; 8]>> {
        if position.len() != self.ranks.size() {
            fail!("this compound has {} parts, not {}: pass `parts=` to `at`", self.ranks.size(), position.len());
        }
        let place = |pair: Item<'_>| {
            let (label, heap) = pair.words.split_at(setup.open.width());
            let (label, heap) = (Item::new(&setup.open, label), heap[0] as i64);
            let Some(ruleset) = self.rulesets.iter().position(|known| known.item(&setup.open).equals(label)) else {
                fail!("{} is not one of `rulesets`", label.value(&setup.values)?)
            };
            if heap as usize >= self.heaps {
                fail!(
                    "a heap of this compound is from 0 to `cap`, {}, and {heap} is not; `at` takes a larger `cap=`",
                    self.heaps - 1
                );
            }
            Ok(ruleset * self.heaps + heap as usize)
        };
        let mut places = position.items().map(place).collect::<Result<SmallVec<_>>>()?;
        places.sort_unstable();
        Ok(places)
    }

    /// Writes the ruleset and heap of a place at the front of a record.
    pub fn name(&self, place: usize, record: &mut [u64]) {
        let ruleset = self.rulesets[place / self.heaps].words();
        record[..ruleset.len()].copy_from_slice(ruleset);
        record[ruleset.len()] = (place % self.heaps) as u64;
    }

    /// The flat record of each component. That of `ENDED` bears the name of any heap with no move.
    pub fn records(&self, setup: &Setup) -> Result<Vec<u64>> {
        let (width, cell_play) = (self.record_width, play_of(&setup.lanes[0]));
        let mut records = memory::filled(0, self.components.count() as u64 * width as u64)?;
        for place in 0..self.by_place.len() {
            self.name(place, &mut records[self.component_at(place) * width..]);
        }
        let first = width - 3 * ALONE_WIDTH;
        for (play, start) in [(Play::Normal, first + ALONE_WIDTH), (Play::Misere, first + 2 * ALONE_WIDTH)] {
            for measure in Measure::ALL {
                let alone = self.components.alone(measure, play, &setup.watch)?;
                for (record, &number) in records.chunks_exact_mut(width).zip(alone.numbers()) {
                    record[start + measure as usize] = number.into();
                }
            }
            for (record, value) in records.chunks_exact_mut(width).zip(self.components.foreclosed(play, &setup.watch)?)
            {
                record[start + 4..][..2].copy_from_slice(&value.map_or([0, 0], |value| [1, value.into()]));
                if play == cell_play {
                    record.copy_within(start..start + ALONE_WIDTH, first);
                }
            }
        }
        Ok(records)
    }
}
