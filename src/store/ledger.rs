//! The ledger: a line of JSON for each seal and each scoring, only ever added to.
//!
//! Standings do not depend on the order of its lines, so git may merge two ledgers by keeping the lines of both.

use hashbrown::HashSet;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::error::{Error, Result};
use super::folder::{Changes, Files, Folder};
use super::identities::{Identity, Set};
use super::{Heading, Marks, Sealed, Wording};

pub const FILE: &str = "ledger.jsonl";
const ATTRIBUTES: (&str, &str) = (".gitattributes", "* -text\nledger.jsonl merge=union\n");
/// What git leaves around both sides of a conflict, where it was not told to keep both.
const CONFLICT_MARKS: [&str; 4] = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"];

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum Event {
    /// The folder now belongs to this spec. The path starts from the folder, so a project can move.
    Spec {
        path: String,
    },
    /// These cells have been computed, by this rung or elsewhere in the project.
    Looked {
        game: String,
        cells: Set,
    },
    Seal(Box<Seal>),
    /// A revision that was sealed, and then edited or deleted, is in the spec again.
    Restore {
        prediction: String,
        revision: String,
    },
    Score(Scoring),
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Seal {
    #[serde(flatten)]
    pub wording: Wording,
    #[serde(flatten)]
    pub sealed: Sealed,
    /// For a rung that has no results yet.
    pub rung: Heading,
    /// The ids of the sets that had been looked at.
    pub seen: Vec<String>,
    /// If `run` made the seal, the other cells of its grid.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grid: Option<Set>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scoring {
    pub prediction: String,
    pub revision: String,
    pub date: String,
    /// A hash of the verdicts that ignores their order. A run that would repeat it adds no line.
    pub verdicts: String,
    #[serde(flatten)]
    pub marks: Marks,
}

#[derive(Default)]
pub struct Ledger {
    text: String,
    pub events: Vec<Event>,
    grown: bool,
}

pub fn now() -> String {
    format!("{:.0}", Timestamp::now())
}

impl Ledger {
    pub fn read(folder: &Folder) -> Result<Self> {
        let file = folder.name(FILE);
        let text = String::from_utf8(folder.read(FILE)?.unwrap_or_default()).map_err(|e| Error::damaged(&file, e))?;
        let mut events = Vec::new();
        for (number, line) in (1..).zip(text.lines()) {
            if line.trim().is_empty() || CONFLICT_MARKS.iter().any(|mark| line.starts_with(mark)) {
                continue;
            }
            match serde_json::from_str(line) {
                Ok(Event::Unknown) => return Err(Error::Newer { file, found: format!("line {number}") }),
                Ok(event) => events.push(event),
                Err(_) => {
                    let cause = format!("line {number} is not a ledger entry; restore the file from version control");
                    return Err(Error::damaged(file, cause));
                }
            }
        }
        Ok(Self { text, events, grown: false })
    }

    pub fn add(&mut self, event: Event) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
        self.text += &format!("{}\n", serde_json::json!(event));
        self.events.push(event);
        self.grown = true;
    }

    /// Adds it unless the same line is there.
    pub fn add_once(&mut self, event: Event) {
        if !self.text.contains(&serde_json::json!(event).to_string()) {
            self.add(event);
        }
    }

    /// Adds the new lines to `changes`.
    pub fn save(&self, folder: &Folder, changes: &mut Changes) {
        if self.grown {
            changes.write(FILE, self.text.clone().into_bytes());
            if !folder.holds(ATTRIBUTES.0) {
                changes.write(ATTRIBUTES.0, ATTRIBUTES.1.into());
            }
        }
    }

    pub fn seals(&self) -> impl DoubleEndedIterator<Item = &Seal> {
        self.events.iter().filter_map(|event| if let Event::Seal(seal) = event { Some(&**seal) } else { None })
    }

    pub fn seals_of(&self, revision: &str) -> impl Iterator<Item = &Seal> {
        self.seals().filter(move |seal| seal.wording.revision == revision)
    }

    pub fn scorings_of<'a>(&'a self, revision: &'a str) -> impl DoubleEndedIterator<Item = &'a Scoring> {
        let scorings =
            self.events.iter().filter_map(|e| if let Event::Score(scoring) = e { Some(scoring) } else { None });
        scorings.filter(move |scoring| scoring.revision == revision)
    }

    /// The sets of cells of one game that are known to have been looked at.
    pub fn looked<'a>(&'a self, of: &'a str) -> impl Iterator<Item = &'a Set> {
        self.events.iter().filter_map(move |event| match event {
            Event::Looked { game, cells } if game == of => Some(cells),
            _ => None,
        })
    }

    /// Whether any line needs the set.
    pub fn mentions(&self, set: &Set) -> bool {
        self.text.contains(&set.id)
    }

    /// Records whichever of `cells` are news, and gives all that are now known.
    pub fn note_looked(
        &mut self,
        folder: &Folder,
        game: &str,
        cells: impl IntoIterator<Item = Identity>,
        changes: &mut Changes,
    ) -> Result<HashSet<Identity>> {
        let mut known = union(self.looked(game), folder)?;
        let news: Vec<_> = cells.into_iter().filter(|cell| known.insert(*cell)).collect();
        if !news.is_empty() {
            self.add(Event::Looked { game: game.to_owned(), cells: Set::new(news, changes) });
        }
        Ok(known)
    }
}

pub fn union<'a>(sets: impl Iterator<Item = &'a Set>, folder: &Folder) -> Result<HashSet<Identity>> {
    let mut all = HashSet::new();
    for set in sets {
        all.extend(set.members(folder, FILE)?);
    }
    Ok(all)
}
