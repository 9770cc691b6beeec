//! Sets of squares as bits, row by row.

use crate::theory::ones;

use crate::theory::partizan::Player;

/// The shape of a board of 1 to 64 squares.
pub struct Board {
    height: u32,
    width: u32,
    /// The squares that have one to their right.
    inner: u64,
    /// Each short row, stood up as the first column.
    columns: Vec<u64>,
}

/// The image that stands for a region and for all that match it when moved or turned over.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Image {
    pub squares: u64,
    /// Rows and columns changed places, and so did the players.
    pub transposed: bool,
}

fn low_bits(count: u32) -> u64 {
    u64::MAX >> (64 - count)
}

impl Board {
    pub fn new(height: u32, width: u32) -> Self {
        let inner = (0..height).fold(0, |inner, row| inner | (low_bits(width) >> 1) << (row * width));
        let stand = |row| ones(row).fold(0, |column, place| column | 1 << (place as u32 * width));
        Self { height, width, inner, columns: (0..1 << height.min(width)).map(stand).collect() }
    }

    pub fn len(&self) -> u32 {
        self.height * self.width
    }

    pub fn whole(&self) -> u64 {
        low_bits(self.len())
    }

    #[inline]
    fn up(&self, squares: u64) -> u64 {
        squares.unbounded_shr(self.width)
    }

    #[inline]
    fn down(&self, squares: u64) -> u64 {
        squares.unbounded_shl(self.width)
    }

    #[inline]
    fn neighbours(&self, squares: u64) -> u64 {
        self.up(squares) | self.down(squares) | (squares & self.inner) << 1 | squares >> 1 & self.inner
    }

    /// The free squares after each of the player's moves.
    #[inline]
    pub fn moves(&self, free: u64, player: Player) -> impl Iterator<Item = u64> + use<> {
        let (corners, gap) = match player {
            Player::Left => (free & self.up(free), self.width),
            Player::Right => (free & free >> 1 & self.inner, 1),
        };
        ones(corners).map(move |corner| free ^ 1 << corner ^ 1 << corner << gap)
    }

    /// Leaves out the squares that no domino can cover.
    #[inline]
    pub fn playable(&self, free: u64) -> u64 {
        free & self.neighbours(free)
    }

    /// The free squares that are joined to the first.
    #[inline]
    pub fn first_region(&self, free: u64) -> u64 {
        let mut region = free & free.wrapping_neg();
        loop {
            let grown = region | self.neighbours(region) & free;
            if grown == region {
                return region;
            }
            region = grown;
        }
    }

    /// The least of a region's images in the corner of the board.
    #[inline]
    pub fn least_image(&self, region: u64) -> Image {
        let first = region.trailing_zeros();
        let raised = region >> (first - first % self.width);
        let row_mask = low_bits(self.width);
        let (mut rest, mut flipped, mut used, mut rows) = (raised, 0, 0, 0);
        while rest != 0 {
            flipped = self.down(flipped) | rest & row_mask;
            used |= rest & row_mask;
            (rest, rows) = (self.up(rest), rows + 1);
        }
        let margin = used.trailing_zeros();
        let (upright, flipped, columns) = (raised >> margin, flipped >> margin, (used >> margin).ilog2() + 1);

        // Reversing the bits turns an image half way round, which gives the other two of its four.
        let least_of = |images: [u64; 2], rows: u32, columns: u32| {
            let spare = 64 - ((rows - 1) * self.width + columns);
            let [a, b] = images.map(|image| image.min(image.reverse_bits() >> spare));
            a.min(b)
        };
        let least = Image { squares: least_of([upright, flipped], rows, columns), transposed: false };
        if rows > self.width || columns > self.height {
            return least;
        }
        let mut turned = [0, 0];
        for row in 0..rows {
            let column = self.columns[(upright >> (row * self.width) & row_mask) as usize];
            turned = [turned[0] | column << row, turned[1] << 1 | column];
        }
        least.min(Image { squares: least_of(turned, columns, rows), transposed: true })
    }
}
