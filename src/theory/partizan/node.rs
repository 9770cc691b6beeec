//! A game as the store holds it.

use smallvec::SmallVec;

use super::{Game, Player, closed::Closed, dyadic::Dyadic, sketch::Sketch};

/// An interned canonical form; or, with the id `DRAFT`, a form that is being simplified and equals no number.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Form<'s> {
    pub sketch: Sketch,
    pub rough_stops: [i32; 2],
    pub id: u32,
    /// Left's options come first.
    pub lefts: u32,
    /// A number lists none, since no one moves in it while there is another move.
    /// Nor does a closed form that is born late.
    pub options: &'s [Node<'s>],
    pub closed: Option<&'s Closed>,
    pub birthday: u64,
    /// Each player's stop, as Left scores it.
    pub stops: [Dyadic; 2],
}

pub type Node<'s> = &'s Form<'s>;
pub type Nodes<'s> = SmallVec<[Node<'s>; 24]>;

pub const DRAFT: u32 = u32::MAX;

pub static ZERO: Form<'static> = Form {
    sketch: Sketch::ZERO,
    rough_stops: [0; 2],
    id: 0,
    lefts: 0,
    options: &[],
    closed: Some(&Closed { number: Dyadic::ZERO, ups: 0, nimber: 0 }),
    birthday: 0,
    stops: [Dyadic::ZERO; 2],
};

impl<'s> Form<'s> {
    /// The draft with these options, of which the first `lefts` are Left's. Each player must have one.
    #[inline]
    pub fn draft(options: &'s [Node<'s>], lefts: usize) -> Self {
        let (left, right) = options.split_at(lefts);
        let stops = [best_stop(left, Player::Left), best_stop(right, Player::Right)].map(Option::unwrap_or_default);
        let birthday = options.iter().fold(0, |latest, option| option.birthday.max(latest)).saturating_add(1);
        let sketch = Sketch::of_options([left, right].map(|side| side.iter().map(|option| option.sketch)));
        let rough_stops = stops.map(Dyadic::rough);
        Self { sketch, rough_stops, id: DRAFT, lefts: lefts as u32, options, closed: None, birthday, stops }
    }

    /// A closed form that lists no options.
    pub fn unlisted(closed: &'s Closed) -> Self {
        let (sketch, birthday, stops) = (Sketch::of_closed(*closed), closed.birthday(), [closed.number; 2]);
        Self { sketch, rough_stops: stops.map(Dyadic::rough), closed: Some(closed), birthday, stops, ..ZERO }
    }

    pub fn game(&self) -> Game {
        Game(self.id.into())
    }

    #[inline]
    pub fn listed(&self, player: Player) -> &'s [Node<'s>] {
        let (left, right) = self.options.split_at(self.lefts as usize);
        if player == Player::Left { left } else { right }
    }

    /// Whether `options` has every move that is worth making.
    #[inline]
    pub fn lists_options(&self) -> bool {
        !self.options.is_empty() || self.number().is_some()
    }

    #[inline]
    pub fn stop(&self, player: Player) -> Dyadic {
        self.stops[player as usize]
    }

    #[inline]
    pub fn number(&self) -> Option<Dyadic> {
        self.closed.filter(|closed| closed.is_number()).map(|closed| closed.number)
    }
}

impl PartialEq for Form<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

/// The best stop that `player` reaches by moving to one of `options`.
#[inline]
pub fn best_stop(options: &[Node<'_>], player: Player) -> Option<Dyadic> {
    let stops = options.iter().map(|option| option.stop(player.opponent()));
    if player == Player::Left { stops.max() } else { stops.min() }
}

/// The key of two games in a memo.
#[inline]
pub fn pair(a: Node<'_>, b: Node<'_>) -> u64 {
    u64::from(a.id) << 32 | u64::from(b.id)
}
