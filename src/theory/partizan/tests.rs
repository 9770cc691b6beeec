use super::*;

#[test]
fn the_first_days_have_the_known_numbers_of_values() {
    let store = Store::default();
    assert_eq!([0, 1, 2, 3].map(|day| store.born_by(day).unwrap().len()), [1, 4, 22, 1474]);
    for game in store.born_by(3).unwrap() {
        assert_eq!(store.read(&store.print(game).unwrap()), Ok(game));
        assert_eq!(store.sum(game, store.negative(game).unwrap()), Ok(Game::ZERO));
        store.temperature(game).unwrap();
    }
    assert!(store.born_by(4).is_err());
}
