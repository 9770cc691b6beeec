//! From options to the canonical form, and the arithmetic that rests on it.

use super::Player::{self, Left};
use super::closed::Closed;
use super::dyadic::Dyadic;
use super::node::{Form, Node, Nodes, best_stop, pair};
use super::{Game, work::Work};
use crate::limits::Result;

impl<'s> Work<'s> {
    /// The canonical form of the game with these options, Left's and then Right's.
    pub fn simplest_form(&mut self, sides: &mut [Nodes<'s>; 2]) -> Result<Node<'s>> {
        if let Some(number) = self.simplest_number(sides)? {
            return self.tables.forms.closed(number.into());
        }
        let mut options = Nodes::new();
        for player in Player::BOTH {
            self.drop_dominated(&mut sides[player as usize], player)?;
            sides[player as usize].iter().for_each(|option| options.push(option));
        }
        if let Some(closed) = closed_form(sides) {
            return self.tables.forms.closed(closed);
        }
        // Bypassing keeps the value, so this one draft serves for every test.
        let draft = Form::draft(&options, sides[0].len());
        self.with_draft = None;
        for player in Player::BOTH {
            self.bypass_reversible(&mut sides[player as usize], player, &draft)?;
        }
        self.intern(sides)
    }

    /// The simplicity theorem: if some number is neither at most a Left option nor at least a Right option, the game
    /// is the simplest such number.
    fn simplest_number(&mut self, sides: &[Nodes<'s>; 2]) -> Result<Option<Dyadic>> {
        let mut bounds = Player::BOTH.map(|player| best_stop(&sides[player as usize], player));
        let [left_stop, right_stop] = bounds;
        if left_stop.zip(right_stop).is_some_and(|(left, right)| left > right) {
            return Ok(None);
        }
        for player in Player::BOTH {
            let Some(stop) = bounds[player as usize] else { continue };
            let number = self.tables.forms.closed(stop.into())?;
            for option in &sides[player as usize] {
                if self.prefers(player, option, number)? {
                    if left_stop == right_stop {
                        return Ok(None);
                    }
                    bounds[player as usize] = Some(stop.to(player).next_up().to(player));
                    break;
                }
            }
        }
        Dyadic::simplest(bounds[0], bounds[1]).map(Some)
    }

    /// Keeps one of each option that no other is better than for `player`.
    pub fn drop_dominated(&mut self, options: &mut Nodes<'s>, player: Player) -> Result<()> {
        // Different nimbers beside one number are all confused, and a heap of Nim has very many.
        let number = |node: &Node<'_>| node.closed.filter(|closed| closed.ups == 0).map(|closed| closed.number);
        if options.len() > 8
            && number(&options[0]).is_some_and(|first| options.iter().all(|one| number(one) == Some(first)))
        {
            options.sort_unstable_by_key(|option| option.id);
            options.dedup_by_key(|option| option.id);
            return self.step();
        }
        let mut kept = 0;
        'options: for next in 0..options.len() {
            self.step()?;
            let (option, mut place) = (options[next], 0);
            while place < kept {
                if self.prefers(player, options[place], option)? {
                    continue 'options;
                }
                if self.prefers(player, option, options[place])? {
                    kept -= 1;
                    options[place] = options[kept];
                } else {
                    place += 1;
                }
            }
            options[kept] = option;
            kept += 1;
        }
        options.truncate(kept);
        Ok(())
    }

    /// Where the opponent has a reply that is as good for them as `whole`, puts the options of that reply in the
    /// option's place. A number's options would only be dominated, since `whole` is not a number.
    fn bypass_reversible(&mut self, options: &mut Nodes<'s>, player: Player, whole: Node<'_>) -> Result<()> {
        let opponent = player.opponent();
        let (mut place, mut bypassed, mut replies) = (0, false, Nodes::new());
        while let Some(&option) = options.get(place) {
            let Some(reply) = self.reversing_reply(option, opponent, whole)? else {
                place += 1;
                continue;
            };
            options.swap_remove(place);
            bypassed = true;
            if !replies.contains(&reply) {
                // Only a reply that branches can multiply the work by coming up again.
                if reply.listed(player).len() != 1 {
                    replies.push(reply);
                }
                self.map_options(reply, player, options, |_, option| Ok(option))?;
            }
        }
        if bypassed { self.drop_dominated(options, player) } else { Ok(()) }
    }

    #[inline]
    fn reversing_reply(&mut self, option: Node<'s>, opponent: Player, whole: Node<'_>) -> Result<Option<Node<'s>>> {
        // The replies to a closed form all stop at its number, and a nimber may have very many.
        if option.closed.is_some() && option.stop(opponent).to(opponent) < whole.stop(opponent).to(opponent) {
            return Ok(None);
        }
        self.find_option(option, opponent, |work, reply| work.prefers(opponent, reply, whole))
    }

    /// The game with these canonical options.
    fn intern(&mut self, sides: &mut [Nodes<'s>; 2]) -> Result<Node<'s>> {
        if let Some(closed) = closed_form(sides) {
            return self.tables.forms.closed(closed);
        }
        let [options, rights] = sides;
        let lefts = options.len();
        options.extend_from_slice(rights);
        self.tables.forms.general(options, lefts)
    }

    #[inline]
    pub fn negative(&mut self, node: Node<'s>) -> Result<Node<'s>> {
        match self.tables.negatives.get(node.id) {
            Some(&known) => Ok(self.tables.forms.get(known)),
            None => self.new_negative(node),
        }
    }

    fn new_negative(&mut self, node: Node<'s>) -> Result<Node<'s>> {
        let negative = match node.closed {
            Some(closed) => self.tables.forms.closed(closed.negative())?,
            None => self.descend(|work| {
                let mut sides = [Nodes::new(), Nodes::new()];
                for player in Player::BOTH {
                    work.map_options(node, player.opponent(), &mut sides[player as usize], Self::negative)?;
                }
                work.intern(&mut sides)
            })?,
        };
        self.tables.negatives.afford(node.id)?;
        self.tables.negatives.set(node.id, negative.game());
        Ok(negative)
    }

    #[inline]
    pub fn sum(&mut self, a: Node<'s>, b: Node<'s>) -> Result<Node<'s>> {
        let (a, b) = if a.id <= b.id { (a, b) } else { (b, a) };
        if a.id == 0 {
            return Ok(b);
        }
        match self.tables.sums.get(pair(a, b)) {
            Some(known) => Ok(self.tables.forms.get(Game(known))),
            None => self.new_sum(a, b),
        }
    }

    fn new_sum(&mut self, a: Node<'s>, b: Node<'s>) -> Result<Node<'s>> {
        if let Some((a, b)) = a.closed.zip(b.closed) {
            return self.tables.forms.closed(a.plus(*b)?);
        }
        let older = self.tables.forms.len();
        let sum = self.descend(|work| {
            let mut sides = [Nodes::new(), Nodes::new()];
            for player in Player::BOTH {
                let options = &mut sides[player as usize];
                work.map_options(a, player, options, |work, option| work.sum(option, b))?;
                work.map_options(b, player, options, |work, option| work.sum(a, option))?;
            }
            // Adding a number moves a canonical form and leaves it canonical.
            if a.number().or(b.number()).is_some() { work.intern(&mut sides) } else { work.simplest_form(&mut sides) }
        })?;
        // A census asks for each sum once, so one that is a new form is kept only when it is asked for again.
        if !self.is_outermost() || u64::from(sum.id) < older {
            self.tables.sums.insert(pair(a, b), sum.id.into())?;
        }
        Ok(sum)
    }

    pub fn times(&mut self, node: Node<'s>, count: i64) -> Result<Node<'s>> {
        if let Some(closed) = node.closed {
            return self.tables.forms.closed(closed.times(count)?);
        }
        let node = if count < 0 { self.negative(node)? } else { node };
        let (count, mut total) = (count.unsigned_abs(), self.tables.forms.get(Game::ZERO));
        for bit in (0..u64::BITS - count.leading_zeros()).rev() {
            total = self.sum(total, total)?;
            if count >> bit & 1 == 1 {
                total = self.sum(total, node)?;
            }
        }
        Ok(total)
    }
}

/// The closed form, other than a number, that has exactly these options.
fn closed_form(sides: &[Nodes<'_>; 2]) -> Option<Closed> {
    let (left, right) = (*sides[0].first()?.closed?, *sides[1].first()?.closed?);
    let number = left.number;
    let has_these_options = |candidate: &Closed| {
        Player::BOTH.into_iter().all(|player| {
            let options = &sides[player as usize];
            let is_option =
                |option: &Node<'_>| option.closed.is_some_and(|&option| candidate.has_option(player, option));
            candidate.count_options(player) == options.len() as u64 && options.iter().all(is_option)
        })
    };
    let star = Closed { number, ups: 0, nimber: sides[Left as usize].len() as u64 };
    let up = right.ups.checked_add(1).map(|ups| Closed { number, ups, nimber: right.nimber ^ 1 });
    let down = (-left.ups).checked_add(1).map(|downs| Closed { number, ups: -downs, nimber: left.nimber ^ 1 });
    let candidates = [Some(star), up.filter(|up| up.ups > 0), down.filter(|down| down.ups < 0)];
    candidates.into_iter().flatten().find(has_these_options)
}
