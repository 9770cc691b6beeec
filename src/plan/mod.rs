//! From a spec to its cells, its checked programs and its cache keys. Every mistake is found here, before any cell runs.

mod calling;
mod footprint;
mod grid;
mod groups;
mod identity;
mod plots;
mod refusals;
mod rules;
mod terms;

use std::collections::HashMap;
use std::sync::Arc;

pub use footprint::Surveyor;
pub use groups::{Group, Sheet};
pub use rules::RuleSet;
use terms::Terms;

use crate::data::{Digest, Digester, Packed, Type, Value};
use crate::expr::{Checker, Inputs, Mistake, Program, Read, Rows, Statistic, Term};
use crate::games::{self, Declaration, Params, Refusal};
use crate::spec::{self, Spec};
use crate::store::{self, Claim, Outline, Parameter, Plot};

/// Fewer cells than this are planned faster than a thread wakes.
const CELLS_A_TASK: usize = 2048;

pub struct Plan {
    pub game: &'static Declaration,
    pub outline: Outline,
    /// The parameters that the spec sets, then the game's others.
    pub params: Vec<(String, Type)>,
    /// The place among `params` of each of the game's own.
    game_params: Vec<usize>,
    pub rules: RuleSet,
    /// The program of the statistics.
    pub program: Arc<Program>,
    pub stats: Vec<Stat>,
    /// What is cached for each cell: each statistic, then the failing row of each that has a `rows.all`.
    pub entries: Vec<Entry>,
    /// The program of the summaries and the predictions.
    pub scoring: Arc<Program>,
    pub summaries: Vec<Summary>,
    pub tests: Vec<Test>,
}

pub struct Stat {
    pub name: String,
    pub checked: Statistic,
    /// The statistics that it reads, however indirectly.
    pub reads: Vec<usize>,
    /// Whether it asks the game anything.
    pub plays: bool,
}

pub struct Entry {
    pub stat: usize,
    pub meaning: Digest,
    /// What the cache files it under: the meaning, and the types of what it reads.
    pub topic: Digest,
    /// For each cell, the hash of the parameters that matter.
    pub keys: Arc<[Digest]>,
}

pub struct Summary {
    pub name: String,
    pub checked: Statistic,
    pub meaning: Digest,
}

/// A prediction's kernels, and what explains it when it breaks.
pub struct Test {
    pub filter: Option<u32>,
    pub expect: u32,
    /// What `expect` reads by name.
    pub reads: Vec<(Read, usize)>,
    /// Every statistic under `expect`.
    pub stats: Vec<usize>,
}

impl Plan {
    pub fn new(spec: &Spec) -> Result<Self, Mistake> {
        spec.check_names()?;
        let terms = Terms::resolve(spec)?;
        let mut parameters = grid::cells(spec, &terms)?;
        let params: Vec<_> = parameters.iter().map(|param| (param.name.clone(), param.ty.clone())).collect();
        let defaults = parameters
            .split_off(spec.parameters().len())
            .into_iter()
            .map(|mut param| (param.name, param.values.remove(0)));
        let place = |name| params.iter().position(|param| param.0 == name);
        let mut plan = Self {
            game: spec.game,
            outline: outline(spec, parameters, defaults.collect()),
            game_params: spec.game.params.iter().filter_map(|param| place(param.name)).collect(),
            params,
            rules: RuleSet::given(spec.game, &terms),
            program: Arc::default(),
            stats: Vec::new(),
            entries: Vec::new(),
            scoring: Arc::default(),
            summaries: Vec::new(),
            tests: Vec::new(),
        };
        plan.outline.identities = plan.identities(spec)?;
        plan.rules.check(spec, &terms, &plan.params)?;
        plan.check_stats(spec, &terms)?;
        plan.check_scoring(spec, &terms)?;
        plan.check_table_names(spec)?;
        plan.check_plots(spec)?;
        Ok(plan)
    }

    pub fn cells(&self) -> usize {
        self.outline.parameters.first().map_or(1, |param| param.values.len())
    }

    pub fn param(&self, cell: usize, param: usize) -> &Packed {
        let set = &self.outline.parameters;
        set.get(param).map_or_else(|| &self.outline.defaults[param - set.len()].1, |param| &param.values[cell])
    }

    pub fn row(&self, cell: usize) -> Vec<&Packed> {
        (0..self.params.len()).map(|param| self.param(cell, param)).collect()
    }

    /// The game's parameters, given each of the plan's.
    pub fn game_params<'a>(&self, param: impl Fn(usize) -> &'a Packed) -> Result<Params, Refusal> {
        let given = |place: usize| Some(param(self.game_params[place]).value()).filter(|value| *value != Value::None);
        Params::new(self.game, self.rules.given, given)
    }

    /// A hash of what terms mean in this game under these rules.
    fn meaning(&self, terms: &[&Term]) -> Digester {
        let mut digester = Digester::new(self.game.name);
        terms.iter().fold(digester.add(self.rules.meaning), |digester, term| digester.add(term.meaning));
        digester
    }

    fn check_stats(&mut self, spec: &Spec, terms: &Terms) -> Result<(), Mistake> {
        let rows = match std::ptr::eq(self.game, &games::NONE) {
            true => Rows::Rule(Vec::new()),
            false => Rows::Game(self.game, self.rules.open.clone(), self.rules.names().collect()),
        };
        let mut checker = Checker::new(Inputs { params: self.params.clone(), rows });
        let mut keys = identity::Keys::default();
        for (stat, (entry, term)) in spec.stats.iter().zip(&terms.stats).enumerate() {
            let (checked, plays) = (checker.statistic(Read::Stat, stat, term)?, term.plays());
            let meaning = if plays { self.meaning(&[term]).finish() } else { term.meaning };
            let (topic, keys) = (self.topic(meaning, term), keys.of(self, plays, term.reads(Read::Param)));
            self.entries.push(Entry { stat, meaning, topic, keys });
            self.stats.push(Stat { name: entry.name.clone(), checked, reads: term.reads(Read::Stat), plays });
        }
        for (stat, _) in self.stats.iter().enumerate().filter(|(_, stat)| !stat.checked.failing_rows.is_empty()) {
            let Entry { meaning, topic, keys, .. } = &self.entries[stat];
            let [meaning, topic] = [meaning, topic].map(|of| Digester::new("failing row").add(of).finish());
            self.entries.push(Entry { stat, meaning, topic, keys: keys.clone() });
        }
        self.program = checker.finish();
        Ok(())
    }

    fn check_scoring(&mut self, spec: &Spec, terms: &Terms) -> Result<(), Mistake> {
        let rows = Rows::Cells(self.stats.iter().map(|stat| stat.checked.ty.clone()).collect());
        let mut checker = Checker::new(Inputs { params: self.params.clone(), rows });
        for (place, (entry, term)) in spec.summaries.iter().zip(&terms.summaries).enumerate() {
            let varies = |&param: &usize| (1..self.cells()).any(|cell| self.param(cell, param) != self.param(0, param));
            if let Some(name) =
                term.reads_directly(Read::Param).into_iter().find(varies).map(|param| &self.params[param].0)
            {
                let mistake = Mistake::new(format!("`{name}` differs from cell to cell, and a summary has one value"))
                    .at(&term.span);
                return Err(mistake.help(format!("read it inside an aggregate, as in `cells.max({name})`")));
            }
            let meaning = self.meaning(&[term]).add(self.grid_digest(&term.reads(Read::Param))).finish();
            self.summaries.push(Summary {
                name: entry.name.clone(),
                checked: checker.statistic(Read::Summary, place, term)?,
                meaning,
            });
        }
        for (entry, (filter, expect)) in spec.predictions.iter().zip(&terms.predictions) {
            let both: Vec<&Term> = filter.iter().chain([expect]).map(|term| &**term).collect();
            let reads = |read| both.iter().any(|term| !term.reads_directly(read).is_empty());
            let of_rung = !reads(Read::Param)
                && !reads(Read::Stat)
                && both.iter().any(|term| term.plays() || reads(Read::Summary));
            self.outline.claims.push(Claim {
                name: entry.name.clone(),
                claim: entry.value.claim.clone(),
                filter: entry.value.filter_text.clone(),
                expect: entry.value.expect_text.clone(),
                revision: self.revision(spec, &both),
                of_rung,
                spans_cells: both.iter().any(|term| term.spans_cells()),
            });
            let by_name = |read| expect.reads_directly(read).into_iter().map(move |place| (read, place));
            self.tests.push(Test {
                filter: filter.as_ref().map(|filter| checker.condition(filter, true)).transpose()?,
                expect: checker.condition(expect, true)?,
                reads: [Read::Stat, Read::Summary, Read::Param].into_iter().flat_map(by_name).collect(),
                stats: expect.reads(Read::Stat),
            });
        }
        self.scoring = checker.finish();
        Ok(())
    }

    /// Each table is a file, and results are shared with machines whose file names ignore letter case.
    fn check_table_names(&self, spec: &Spec) -> Result<(), Mistake> {
        let checked = self.stats.iter().map(|stat| &stat.checked).chain(self.summaries.iter().map(|one| &one.checked));
        let tables = spec.stats.iter().chain(&spec.summaries).zip(checked);
        let mut files = HashMap::new();
        for (entry, _) in tables.filter(|(_, checked)| store::table_fields(&checked.ty).is_some()) {
            if let Some(other) = files.insert(entry.name.to_lowercase(), &entry.name) {
                let message = format!("the tables `{other}` and `{}` would be one file on a Mac", entry.name);
                return Err(Mistake::new(message).at(&entry.name_span).help("rename one of them"));
            }
        }
        Ok(())
    }
}

fn outline(spec: &Spec, parameters: Vec<Parameter>, defaults: Vec<(String, Packed)>) -> Outline {
    let plot = |entry: &spec::Entry<spec::Plot>| {
        let [table, x, y, colour] = entry.value.clone().map(|name| name.map(|name| name.value));
        Plot { name: entry.name.clone(), table, x, y, colour }
    };
    Outline {
        rung: spec.name.clone(),
        path: spec.path.clone(),
        spec: spec.source.text.clone(),
        game: spec.game.name,
        title: spec.title.clone(),
        about: spec.about.clone(),
        follows: spec.follows.clone(),
        plots: spec.plots.iter().map(plot).collect(),
        parameters,
        defaults,
        identities: Vec::new(),
        claims: Vec::new(),
    }
}
