//! Colours that show on a light page and a dark one. None is the only sign of what it means.

use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Colour(u32);

pub const BLUE: Colour = Colour(0x2b83c6);
pub const RED: Colour = Colour(0xd55e00);
pub const BROKEN: Colour = Colour(0x9c2f00);
pub const UNTESTED: Colour = Colour(0x9a9a9a);
/// False and true.
pub const TRUTHS: [Colour; 2] = [Colour(0xfdd9a0), Colour(0x1f64a8)];
/// Fills for categories. The first is for a prediction that held.
pub const TINTS: [Colour; 8] = [
    Colour(0xbfe0f7),
    Colour(0xf5c04a),
    Colour(0x2fa88a),
    Colour(0xe9c6e0),
    Colour(0x5577cc),
    Colour(0xf4f1b4),
    Colour(0x7a4a8c),
    Colour(0x5c6b2e),
];

/// How one series of points is told from the others.
pub struct Style {
    pub colour: Colour,
    pub dashes: &'static str,
    /// A path to stroke, from the point itself.
    pub marker: &'static str,
    pub stroke: f64,
}

pub const STYLES: [Style; 6] = [
    Style { colour: BLUE, dashes: "none", marker: "h.01", stroke: 6.0 },
    Style { colour: RED, dashes: "6 3", marker: "m-3-3h6v6h-6z", stroke: 1.5 },
    Style { colour: Colour(0x009e73), dashes: "2 3", marker: "m0-4l4 7h-8z", stroke: 1.5 },
    Style { colour: Colour(0xcc79a7), dashes: "8 3 2 3", marker: "m-3-3l6 6m0-6l-6 6", stroke: 1.8 },
    Style { colour: Colour(0xc98a00), dashes: "12 4", marker: "m0-4l4 4l-4 4l-4-4z", stroke: 1.5 },
    Style { colour: Colour(0x888888), dashes: "4 6", marker: "m-4 0h8m-4-4v8", stroke: 1.8 },
];

impl Colour {
    /// A shade that darkens steadily as `share` goes from 0 to 1.
    pub fn shade(share: f64) -> Self {
        const STOPS: [u32; 5] = [0xfbf8cf, 0xb4e0b0, 0x4fb6c2, 0x2470b0, 0x28357f];
        let along = share * (STOPS.len() - 1) as f64;
        let stop = (along as usize).min(STOPS.len() - 2);
        let [from, to] = [stop, stop + 1].map(|stop| STOPS[stop].to_be_bytes().map(f64::from));
        let mixed = |part: usize| (from[part] + (to[part] - from[part]) * (along - stop as f64)).round() as u8;
        Self(u32::from_be_bytes(std::array::from_fn(mixed)))
    }

    /// Black or white, whichever reads better on it.
    pub fn ink(self) -> &'static str {
        let [_, red, green, blue] = self.0.to_be_bytes().map(|part| (f64::from(part) / 255.0).powf(2.2));
        if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.18 { "#000" } else { "#fff" }
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:06x}", self.0)
    }
}
