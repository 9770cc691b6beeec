//! Sealing: writing a prediction down, together with all that was known at the time.

use super::folder::{Changes, Folder};
use super::identities::{Identity, Set, identity};
use super::ledger::{self, Event, Ledger, Seal};
use super::manifest::Manifest;
use super::project::DEFAULT_CACHE;
use super::{Cache, Claim, Error, Outline, Project, Result, Sealed, Sealer, git};

fn is_sealed(claim: &Claim, ledger: &Ledger) -> bool {
    ledger.seals_of(&claim.revision.to_string()).next().is_some()
}

impl Project {
    /// Seals the revisions that the ledger lacks, and gives their names.
    pub fn seal(&self, outline: &Outline, by: Sealer, cache: &mut Cache) -> Result<Vec<String>> {
        let path = self.folder_of(&outline.rung)?;
        {
            let folder = Folder::open(&path)?;
            let mut ledger = Ledger::read(&folder)?;
            ledger.claim_for(&folder, &outline.path)?;
            if outline.claims.iter().all(|claim| is_sealed(claim, &ledger)) {
                return Ok(Vec::new());
            }
        }
        // Gathered before this rung's folder is locked: a process that holds one folder at a time cannot deadlock.
        let looked = self.looked_at(outline.game, cache)?;
        let sealed = Sealed { date: ledger::now(), commit: git::head(&self.root), by };

        let (mut folder, mut changes) = (Folder::edit(&path)?, Changes::default());
        let mut ledger = Ledger::read(&folder)?;
        ledger.claim_for(&folder, &outline.path)?;
        let known = ledger.note_looked(&folder, outline.game, looked, &mut changes)?;
        let seen: Vec<_> = ledger.looked(outline.game).map(|set| set.id.clone()).collect();
        let unseen = outline.identities.iter().map(|cell| identity(*cell)).filter(|cell| !known.contains(cell));
        let grid = (by == Sealer::Run).then(|| Set::new(unseen.collect(), &mut changes));
        let unsealed: Vec<_> = outline.claims.iter().filter(|claim| !is_sealed(claim, &ledger)).collect();
        for claim in &unsealed {
            let (sealed, seen, grid) = (sealed.clone(), seen.clone(), grid.clone());
            ledger.add(Event::Seal(Box::new(Seal {
                wording: (*claim).into(),
                sealed,
                rung: outline.into(),
                seen,
                grid,
            })));
        }
        ledger.save(&folder, &mut changes);
        folder.commit(changes)?;
        Ok(unsealed.iter().map(|claim| claim.name.clone()).collect())
    }

    /// Every cell of `game` that the cache or any rung's results show to have been computed, with repeats.
    fn looked_at(&self, game: &str, cache: &mut Cache) -> Result<Vec<Identity>> {
        let mut cells = cache.looked_at(game)?;
        let usual = self.root.join(DEFAULT_CACHE);
        if usual != self.cache {
            cells.extend(Cache::at(&usual, crate::ENGINE, false).looked_at(game)?);
        }
        for rung in self.rungs()? {
            let folder = Folder::open(&self.folder_of(&rung)?)?;
            let ledger = Ledger::read(&folder)?;
            // The ledger knows all that a manifest does, so a damaged manifest need not hold up a seal.
            let manifest = match Manifest::read(&folder) {
                Err(Error::Damaged { .. }) => None,
                other => other?.filter(|manifest| manifest.heading.game == game),
            };
            let computed = manifest.map(|manifest| manifest.computed);
            for set in ledger.looked(game).chain(&computed) {
                cells.extend(set.members(&folder)?);
            }
        }
        Ok(cells)
    }
}
