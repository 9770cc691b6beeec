//! Sealing: writing a prediction down, together with all that was known at the time.

use hashbrown::HashMap;

use super::folder::{Changes, Folder};
use super::identities::{Identity, Set, identity};
use super::ledger::{self, Event, Ledger, Seal};
use super::manifest::Manifest;
use super::project::DEFAULT_CACHE;
use super::{Cache, Claim, Error, Outline, Project, Result, Sealed, Sealer, git};

fn is_sealed(claim: &Claim, ledger: &Ledger) -> bool {
    ledger.seals_of(&claim.revision.to_string()).next().is_some()
}

/// Whether the ledger shows the claim as one that the spec no longer makes.
fn is_overtaken(claim: &Claim, ledger: &Ledger) -> bool {
    is_sealed(claim, ledger) && ledger.is_overtaken(&claim.name, &claim.revision.to_string())
}

/// The ledger of another rung that has sealed one of this rung's revisions.
struct Precedent {
    ledger: Ledger,
    /// The members of the sets that it names, by id.
    sets: HashMap<String, Vec<Identity>>,
    /// Whether its spec is gone, as after a renaming.
    is_orphan: bool,
}

impl Precedent {
    fn read(folder: &Folder, ledger: Ledger, outline: &Outline) -> Result<Self> {
        let grids = ledger.seals().flat_map(|seal| &seal.grid);
        let sets = ledger
            .looked(outline.game)
            .chain(grids)
            .map(|set| Ok((set.id.clone(), set.members(folder, ledger::FILE)?)));
        let is_orphan = ledger.owner().is_some_and(|spec| !folder.path.join(spec).exists());
        Ok(Self { sets: sets.collect::<Result<_>>()?, ledger, is_orphan })
    }

    /// Copies its seals of the claim's revision, the sets that they name, and their scorings.
    fn hand_on(&self, claim: &Claim, outline: &Outline, ledger: &mut Ledger, changes: &mut Changes) {
        let revision = claim.revision.to_string();
        let mut copy = |id: &String| Some(Set::new(self.sets.get(id)?.clone(), changes));
        for seal in self.ledger.seals_of(&revision) {
            for cells in seal.seen.iter().filter_map(&mut copy) {
                ledger.add_once(Event::Looked { game: outline.game.to_owned(), cells });
            }
            let grid = seal.grid.as_ref().and_then(|grid| copy(&grid.id));
            let seal = Seal { wording: claim.into(), rung: outline.into(), grid, ..seal.clone() };
            ledger.add_once(Event::Seal(Box::new(seal)));
        }
        self.ledger.scorings_of(&revision).for_each(|scoring| ledger.add_once(Event::Score(scoring.clone())));
    }

    fn users_seal(&self, claim: &Claim) -> Option<Sealed> {
        let revision = claim.revision.to_string();
        self.ledger.seals_of(&revision).find(|seal| seal.sealed.by == Sealer::User).map(|seal| seal.sealed.clone())
    }
}

impl Project {
    /// Seals the revisions that the ledger lacks, and gives their names.
    pub fn seal(&self, outline: &Outline, by: Sealer, cache: &mut Cache) -> Result<Vec<String>> {
        let path = self.folder_of(&outline.rung)?;
        {
            let folder = Folder::open(&path)?;
            let mut ledger = Ledger::read(&folder)?;
            ledger.claim_for(&folder, &outline.path)?;
            if outline.claims.iter().all(|claim| is_sealed(claim, &ledger) && !is_overtaken(claim, &ledger)) {
                return Ok(Vec::new());
            }
        }
        // Gathered before this rung's folder is locked: a process that holds one folder at a time cannot deadlock.
        let (looked, precedents) = self.survey(outline, cache)?;
        let sealed = Sealed { date: ledger::now(), commit: git::head(&self.root), by };

        let (mut folder, mut changes) = (Folder::edit(&path)?, Changes::default());
        let mut ledger = Ledger::read(&folder)?;
        ledger.claim_for(&folder, &outline.path)?;
        let known = ledger.note_looked(&folder, outline.game, looked, &mut changes)?;
        let seen: Vec<_> = ledger.looked(outline.game).map(|set| set.id.clone()).collect();
        let unsealed: Vec<_> = outline.claims.iter().filter(|claim| !is_sealed(claim, &ledger)).collect();
        for orphan in precedents.iter().filter(|precedent| precedent.is_orphan) {
            unsealed.iter().for_each(|claim| orphan.hand_on(claim, outline, &mut ledger, &mut changes));
        }
        let unseen = || outline.identities.iter().map(|cell| identity(*cell)).filter(|cell| !known.contains(cell));
        let mut grid = None;
        for claim in unsealed.iter().copied().filter(|claim| !is_sealed(claim, &ledger)).collect::<Vec<_>>() {
            // A rung that lives on lends the date of a user's seal. What has been seen since is still a fit here.
            let sealed = precedents.iter().find_map(|other| other.users_seal(claim)).unwrap_or_else(|| sealed.clone());
            let grid = (sealed.by == Sealer::Run)
                .then(|| grid.get_or_insert_with(|| Set::new(unseen().collect(), &mut changes)).clone());
            let seal = Seal { wording: claim.into(), sealed, rung: outline.into(), seen: seen.clone(), grid };
            ledger.add(Event::Seal(Box::new(seal)));
        }
        for claim in outline.claims.iter().filter(|claim| is_overtaken(claim, &ledger)).collect::<Vec<_>>() {
            ledger.add(Event::Restore { prediction: claim.name.clone(), revision: claim.revision.to_string() });
        }
        ledger.save(&folder, &mut changes);
        folder.commit(changes)?;
        Ok(unsealed.iter().map(|claim| claim.name.clone()).collect())
    }

    /// Every cell of the game that the cache or any rung's results show to have been computed, with repeats, and the
    /// rungs that have made the same predictions.
    fn survey(&self, outline: &Outline, cache: &mut Cache) -> Result<(Vec<Identity>, Vec<Precedent>)> {
        let game = outline.game;
        let (mut cells, mut precedents) = (cache.looked_at(game)?, Vec::new());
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
            cells.extend(ledger::union(ledger.looked(game).chain(&computed), &folder)?);
            if rung != outline.rung && outline.claims.iter().any(|claim| is_sealed(claim, &ledger)) {
                precedents.push(Precedent::read(&folder, ledger, outline)?);
            }
        }
        Ok((cells, precedents))
    }
}
