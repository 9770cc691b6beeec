//! Writing a rung's results, and reading them back.

use super::diff::{Difference, Presence, RungDifference, compare};
use super::folder::{Changes, Files, Folder};
use super::identities::{Identity, Set, identity};
use super::ledger::{self, Event, Ledger, Scoring};
use super::manifest::{self, Encoded};
use super::restore::restore;
use super::standings::standings;
use super::{Error, Findings, Project, Result, Results};

/// The ledger describes fewer broken cells than the manifest does, since its lines are kept for ever.
const BREACHES_KEPT: usize = 10;

pub struct Publication {
    pub results: Results,
    /// Why the stored results were kept: a number changed although its definition did not, or they are damaged.
    pub refused: Option<Difference>,
}

/// What a rung's folder held before the run.
enum Stored {
    Nothing,
    Files(Box<Encoded>),
    /// A manifest that cannot be read, and why.
    Damaged(Error),
}

impl Stored {
    fn read(folder: &Folder) -> Result<Self> {
        match Encoded::read(folder) {
            Ok(found) => Ok(found.map_or(Self::Nothing, |files| Self::Files(Box::new(files)))),
            Err(Error::Damaged { .. }) if !manifest::is_ours(&folder.read(manifest::FILE)?.unwrap_or_default()) => {
                Err(Error::Foreign { path: folder.path.join(manifest::FILE) })
            }
            Err(damage @ Error::Damaged { .. }) => Ok(Self::Damaged(damage)),
            Err(other) => Err(other),
        }
    }

    fn files(&self) -> Option<&Encoded> {
        if let Self::Files(files) = self { Some(files) } else { None }
    }

    fn compare(&self, fresh: &Results) -> RungDifference {
        let blank = RungDifference { rung: fresh.rung.clone(), ..RungDifference::default() };
        let damaged = |damage: &Error| RungDifference { damage: Some(damage.to_string()), ..blank.clone() };
        match self {
            Self::Nothing => RungDifference { presence: Presence::Added, ..blank },
            Self::Damaged(damage) => damaged(damage),
            Self::Files(files) => files.decode(&fresh.rung).map_or_else(|e| damaged(&e), |old| compare(&old, fresh)),
        }
    }
}

impl Project {
    /// Stores the findings and scores them in the ledger, unless the guard refuses and `accept` is false.
    pub fn publish(&self, findings: &Findings, accept: bool) -> Result<Publication> {
        let outline = &findings.outline;
        let (mut folder, mut changes) = (Folder::edit(&self.folder_of(&outline.rung)?)?, Changes::default());
        let mut ledger = Ledger::read(&folder)?;
        ledger.claim_for(&folder, &outline.path)?;
        let mut stored = Stored::read(&folder)?;

        let restored = stored.files().map(|files| restore(findings, files)).transpose()?.flatten();
        let findings = restored.as_ref().map_or(findings, |restored| &restored.findings);
        let mut results = Results::tabulate(findings, &standings(findings, &ledger, &folder)?)?;
        if let Some(restored) = &restored {
            restored.annotate(&mut results);
        }
        let computed = computed_cells(findings);
        let fresh = Encoded::new(&results, Set::new(computed.clone(), &mut changes))?;

        if let Stored::Files(old) = &mut stored {
            // A table that was deleted and has come out the same again is no loss.
            let same = |file: &String| old.manifest.files.get(file) == fresh.manifest.files.get(file);
            let back = fresh.tables.iter().filter(|(file, _)| same(file) && !folder.holds(file));
            old.tables.extend(back.map(|(file, bytes)| (file.clone(), bytes.clone())));
        }
        let unchanged =
            stored.files().is_some_and(|old| old.manifest.files == fresh.manifest.files && old.check().is_ok());
        let refused = (!accept && !unchanged).then(|| stored.compare(&results)).filter(RungDifference::is_alarming);
        if refused.is_none() {
            // An unchanged set of cells is in the ledger already, unless the ledger was lost.
            if !ledger.looked(outline.game).any(|set| set.id == fresh.manifest.computed.id) {
                ledger.note_looked(&folder, outline.game, computed, &mut changes)?;
            }
            score(&mut ledger, findings, &results);
            ledger.save(&folder, &mut changes);
            replace(&folder, &stored, fresh, &ledger, &mut changes)?;
            folder.commit(changes)?;
        }
        ledger.complete(&mut results.scoreboard);
        Ok(Publication { results, refused: refused.map(|rung| Difference::of([rung])) })
    }

    /// How the findings differ from the stored results. It writes nothing.
    pub fn verify(&self, findings: &Findings) -> Result<Difference> {
        let folder = Folder::peek(&self.folder_of(&findings.outline.rung)?)?;
        Ledger::read(&folder)?.claim_for(&folder, &findings.outline.path)?;
        let stored = Stored::read(&folder)?;
        drop(folder);
        Ok(Difference::of([stored.compare(&Results::unstored(findings)?)]))
    }

    /// A rung's stored results. One that is only sealed has empty tables and open predictions.
    pub fn read(&self, rung: &str) -> Result<Results> {
        let folder = Folder::open(&self.folder_of(rung)?)?;
        let (ledger, files) = (Ledger::read(&folder)?, Encoded::read(&folder)?);
        drop(folder);
        let mut results = match (files, ledger.seals().next_back()) {
            (Some(files), _) => files.decode(rung)?,
            (None, Some(seal)) => Results { rung: rung.to_owned(), heading: seal.rung.clone(), ..Results::default() },
            (None, None) => return Err(Error::no_results(rung, self.results.display(), &self.rungs()?)),
        };
        ledger.complete(&mut results.scoreboard);
        Ok(results)
    }
}

/// The cells in which some statistic has a value.
fn computed_cells(findings: &Findings) -> Vec<Identity> {
    let has_value = |cell: usize| findings.stats.iter().any(|stat| stat.values[cell].is_ok());
    let cells = findings.outline.identities.iter().enumerate();
    cells.filter(|(cell, _)| has_value(*cell)).map(|(_, cell)| identity(*cell)).collect()
}

/// Adds a line for each prediction whose verdicts are not those of its last line.
fn score(ledger: &mut Ledger, findings: &Findings, results: &Results) {
    let identities = &findings.outline.identities;
    for (score, scoring) in results.scoreboard.iter().zip(&findings.scorings) {
        let terms = scoring.verdicts.iter().map(|verdict| {
            let cell = verdict.cell.map_or(1, |cell| identity(identities[cell]));
            cell.wrapping_mul(verdict.held.map_or(1, |held| 3 + 2 * u64::from(held)))
        });
        let verdicts = format!("{:016x}", terms.fold(0, u64::wrapping_add));
        let (prediction, revision) = (score.wording.name.clone(), score.wording.revision.clone());
        let last = ledger.scorings_of(&revision).next_back();
        if last.is_none_or(|last| last.verdicts != verdicts || last.marks.counts != score.marks.counts) {
            let mut marks = score.marks.clone();
            marks.breaches.truncate(BREACHES_KEPT);
            marks.errors.clear();
            ledger.add(Event::Score(Scoring { prediction, revision, date: ledger::now(), verdicts, marks }));
        }
    }
}

/// Adds the changes that put `fresh` in the place of `stored`. Only files that a manifest lists are ours to touch.
fn replace(folder: &Folder, stored: &Stored, fresh: Encoded, ledger: &Ledger, changes: &mut Changes) -> Result<()> {
    let listed = |file: &str| match stored {
        Stored::Nothing => false,
        Stored::Files(old) => old.manifest.files.contains_key(file),
        Stored::Damaged(_) => folder.holds(ledger::FILE),
    };
    changes.write(manifest::FILE, fresh.manifest.bytes());
    for (file, bytes) in fresh.tables {
        if !listed(&file) && folder.holds(&file) && folder.read(&file)?.as_ref() != Some(&bytes) {
            return Err(Error::Foreign { path: folder.path.join(file) });
        }
        changes.write(file, bytes);
    }
    if let Some(old) = stored.files() {
        let set = old.manifest.computed.file().filter(|_| !ledger.mentions(&old.manifest.computed));
        old.tables.keys().cloned().chain(set).for_each(|file| changes.remove(file));
    }
    Ok(())
}
