//! The standing of each verdict.
//!
//! A seal names the cells that had been looked at when it was made. A standing is a function of that and the cell, so
//! it needs no clock and no cache, and holds for cells that join the grid later.

use super::folder::{Files, Folder};
use super::identities::{Set, identity};
use super::ledger::{self, Ledger, union};
use super::{Error, Findings, Result, Standing, Verdict};
use crate::data::Digest;

/// What the seals of one revision say. Where two branches each made one, a cell gets the lesser standing.
#[derive(PartialEq)]
struct Knowledge<'a> {
    seen: Vec<&'a Set>,
    /// The grids of the runs that sealed it.
    grids: Vec<&'a Set>,
    sealed: bool,
}

impl<'a> Knowledge<'a> {
    fn of(revision: Digest, ledger: &'a Ledger, folder: &Folder) -> Result<Self> {
        let (mut known, revision) = (Self { seen: Vec::new(), grids: Vec::new(), sealed: false }, revision.to_string());
        let lost =
            |id| Error::damaged(folder.name(ledger::FILE), format!("the line for the set of cells {id} is gone"));
        for seal in ledger.seals_of(&revision) {
            for id in &seal.seen {
                known.seen.push(ledger.looked(&seal.rung.game).find(|set| set.id == *id).ok_or_else(|| lost(id))?);
            }
            known.grids.extend(&seal.grid);
            known.sealed = true;
        }
        Ok(known)
    }

    fn standings(&self, cells: &[Digest], folder: &Folder) -> Result<Vec<Standing>> {
        let (seen, grid) = (union(self.seen.iter().copied(), folder)?, union(self.grids.iter().copied(), folder)?);
        let standing = |cell: &Digest| match identity(*cell) {
            cell if !self.sealed || seen.contains(&cell) => Standing::Fit,
            cell if grid.contains(&cell) => Standing::SameRun,
            _ => Standing::Forecast,
        };
        Ok(cells.iter().map(standing).collect())
    }
}

/// For each prediction, the standing of each of its verdicts.
pub fn standings(findings: &Findings, ledger: &Ledger, folder: &Folder) -> Result<Vec<Vec<Standing>>> {
    let mut all = Vec::new();
    let (mut last, mut by_cell) = (None, Vec::new());
    for (claim, scoring) in findings.outline.claims.iter().zip(&findings.scorings) {
        let known = Knowledge::of(claim.revision, ledger, folder)?;
        // Predictions that were sealed together have the same standings.
        if last.as_ref() != Some(&known) {
            (by_cell, last) = (known.standings(&findings.outline.identities, folder)?, Some(known));
        }
        let least = || by_cell.iter().copied().min().unwrap_or(Standing::Fit);
        let standing = |verdict: &Verdict| verdict.cell.map_or_else(least, |cell| by_cell[cell]);
        all.push(scoring.verdicts.iter().map(standing).collect());
    }
    Ok(all)
}
