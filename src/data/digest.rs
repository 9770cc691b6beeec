//! Content hashes.

use std::fmt;

/// The first 128 bits of a BLAKE3 hash.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Digest(pub [u8; 16]);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self::from(blake3::hash(bytes))
    }

    pub fn of_all(digests: &[Self]) -> Self {
        Self::of(digests.iter().map(|digest| digest.0).collect::<Vec<_>>().as_flattened())
    }
}

impl From<blake3::Hash> for Digest {
    fn from(hash: blake3::Hash) -> Self {
        Self(std::array::from_fn(|place| hash.as_bytes()[place]))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

/// Hashes a sequence of fields. Each carries its length, so no two sequences run together.
#[derive(Clone, Default)]
pub struct Digester(smallvec::SmallVec<[u8; 128]>);

impl Digester {
    pub fn new(label: &str) -> Self {
        let mut digester = Self::default();
        digester.add(label);
        digester
    }

    pub fn add(&mut self, field: impl AsRef<[u8]>) -> &mut Self {
        self.0.extend_from_slice(&(field.as_ref().len() as u32).to_le_bytes());
        self.0.extend_from_slice(field.as_ref());
        self
    }

    pub fn finish(&self) -> Digest {
        Digest::of(&self.0)
    }
}

impl AsRef<[u8]> for Digest {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}
