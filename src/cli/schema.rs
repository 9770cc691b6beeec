//! `rungs schema`.

use super::{Outcome, Status, print_json};
use crate::report::schema::schema;

pub fn execute() -> Outcome {
    print_json(&schema()).map(|()| Status::Fine)
}
