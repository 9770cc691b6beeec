//! How a prediction has fared.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Claim, Evidence, Failure};

/// A prediction that has been tested in fewer cells than this rests on little.
const FEW_CELLS: usize = 3;

/// How much a verdict proves, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    /// The cell had been looked at before the seal.
    Fit,
    /// One run made the seal and computed the cell.
    SameRun,
    /// The seal came first.
    Forecast,
}

impl Standing {
    pub const ALL: [Self; 3] = [Self::Fit, Self::SameRun, Self::Forecast];

    pub fn name(self) -> &'static str {
        ["fit", "same-run", "forecast"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sealer {
    /// `rungs seal`.
    User,
    /// `rungs run`, which seals whatever is still unsealed.
    Run,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Sealed, and not yet scored.
    Open,
    /// It matches no cell, or met `None` in each.
    Untested,
    Held,
    Broken,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        ["open", "untested", "held", "broken"][self as usize]
    }
}

/// One revision of a prediction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wording {
    #[serde(rename = "prediction")]
    pub name: String,
    pub revision: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub claim: Option<String>,
    #[serde(rename = "where", default, skip_serializing_if = "Option::is_none")]
    pub filter: Option<String>,
    pub expect: String,
    /// Whether it is scored once for the rung.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub of_rung: bool,
}

impl From<&Claim> for Wording {
    fn from(claim: &Claim) -> Self {
        let Claim { name, claim, filter, expect, revision, of_rung, .. } = claim.clone();
        Self { name, revision: revision.to_string(), claim, filter, expect, of_rung }
    }
}

/// When and how a revision was sealed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sealed {
    /// In UTC, as in `2027-01-04T11:47:57Z`.
    pub date: String,
    pub commit: Option<String>,
    pub by: Sealer,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Count {
    /// `None` in results that are not stored, and in a total.
    pub standing: Option<Standing>,
    pub held: usize,
    pub broken: usize,
    pub untested: usize,
}

impl Count {
    pub fn cells(self) -> usize {
        self.held + self.broken + self.untested
    }
}

/// A cell in which a prediction broke.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Breach {
    /// As in `n=7 k=4`. It is empty for a prediction that is scored once.
    pub cell: String,
    pub standing: Option<Standing>,
    #[serde(flatten)]
    pub evidence: Evidence,
}

/// The verdicts of one scoring.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Marks {
    /// One for each standing that has cells.
    pub counts: Vec<Count>,
    /// The first of the broken cells.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub breaches: Vec<Breach>,
    /// The first of the cells in which `where` or `expect` itself failed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<Failure>,
}

impl Marks {
    pub fn total(&self) -> Count {
        let sum = |part: fn(&Count) -> usize| self.counts.iter().map(part).sum();
        Count { standing: None, held: sum(|n| n.held), broken: sum(|n| n.broken), untested: sum(|n| n.untested) }
    }

    pub fn of(&self, standing: Standing) -> Count {
        self.counts.iter().copied().find(|count| count.standing == Some(standing)).unwrap_or_default()
    }
}

/// A line of the scoreboard.
#[derive(Clone, Debug)]
pub struct Score {
    pub wording: Wording,
    /// False for a revision that has since been edited or deleted.
    pub current: bool,
    /// Whether `Results::verdicts` has its verdicts.
    pub in_results: bool,
    pub sealed: Option<Sealed>,
    /// Whether it has ever been scored.
    pub scored: bool,
    /// The time from the seal to the first scoring of a forecast, unless the clock ran backwards.
    pub foresight: Option<Duration>,
    pub marks: Marks,
    /// The earlier scoring with the most broken cells, if they were more than now: the grid has since dropped some.
    pub worse: Option<Marks>,
}

impl Score {
    pub(super) fn new(wording: Wording, marks: Marks) -> Self {
        let (sealed, foresight, worse) = (None, None, None);
        Self { wording, current: true, in_results: true, sealed, scored: true, foresight, marks, worse }
    }

    pub fn outcome(&self) -> Outcome {
        match self.marks.total() {
            _ if !self.scored => Outcome::Open,
            Count { broken: 1.., .. } => Outcome::Broken,
            Count { held: 1.., .. } => Outcome::Held,
            _ => Outcome::Untested,
        }
    }

    /// Whether its outcome rests on fewer than three cells.
    pub fn is_thin(&self) -> bool {
        let total = self.marks.total();
        !self.wording.of_rung && (1..FEW_CELLS).contains(&(total.held + total.broken))
    }
}
