//! What the ledger adds to a scoreboard: the seals, and the revisions that the spec no longer has.

use jiff::Timestamp;

use super::ledger::{Event, Ledger};
use super::{Score, Standing};

impl Event {
    /// The name and the revision of the prediction that it puts forward.
    fn statement(&self) -> Option<(&str, &str)> {
        match self {
            Self::Seal(seal) => Some((&seal.wording.name, &seal.wording.revision)),
            Self::Restore { prediction, revision } => Some((prediction, revision)),
            _ => None,
        }
    }
}

impl Ledger {
    /// Whether a revision has since given way: to another of that name, or to a run that did not score it.
    pub fn is_overtaken(&self, name: &str, revision: &str) -> bool {
        let unscored = self.scorings_of(revision).next().is_none();
        let mut since = self.events.iter().rev().take_while(|event| event.statement() != Some((name, revision)));
        since.any(|event| match event.statement() {
            Some((later, _)) => later == name,
            None => unscored && matches!(event, Event::Score(_)),
        })
    }

    /// Adds what the ledger knows to the scores of the spec's predictions, and then every other revision.
    pub fn complete(&self, scoreboard: &mut Vec<Score>) {
        for seal in self.seals() {
            if scoreboard.iter().any(|score| score.wording.revision == seal.wording.revision) {
                continue;
            }
            let last = self.scorings_of(&seal.wording.revision).next_back();
            let score = Score::new(seal.wording.clone(), last.map(|last| last.marks.clone()).unwrap_or_default());
            let current = last.is_none() && !self.is_overtaken(&seal.wording.name, &seal.wording.revision);
            scoreboard.push(Score { current, in_results: false, scored: last.is_some(), ..score });
        }
        for score in scoreboard {
            let revision = &score.wording.revision;
            score.sealed = self.seals_of(revision).next().map(|seal| seal.sealed.clone());
            let forecast = self.scorings_of(revision).find(|scoring| scoring.marks.of(Standing::Forecast).cells() > 0);
            score.foresight = forecast.zip(score.sealed.as_ref()).and_then(|(scoring, sealed)| {
                let (from, to): (Timestamp, Timestamp) = (sealed.date.parse().ok()?, scoring.date.parse().ok()?);
                to.duration_since(from).try_into().ok()
            });
            let worst =
                self.scorings_of(revision).map(|scoring| &scoring.marks).max_by_key(|marks| marks.total().broken);
            score.worse = worst.filter(|worst| worst.total().broken > score.marks.total().broken).cloned();
        }
    }
}
