//! Nim multiplication.

use std::sync::LazyLock;

static BYTE_PRODUCTS: LazyLock<Vec<[u8; 256]>> = LazyLock::new(|| {
    let bit = |a, b| a & b;
    let nibble = |a, b| doubled(a, b, 2, |a, b| doubled(a, b, 1, bit));
    (0..256).map(|a| std::array::from_fn(|b| doubled(a, b as u64, 4, nibble) as u8)).collect()
});

/// The product in Conway's field of nimbers.
pub fn nim_mul(a: u64, b: u64) -> u64 {
    let table = &BYTE_PRODUCTS[..256];
    let mul8 = |a: u64, b: u64| u64::from(table[a as usize & 255][b as usize & 255]);
    let mul16 = |a, b| doubled(a, b, 8, mul8);
    let mul32 = |a, b| doubled(a, b, 16, mul16);
    match (a | b).leading_zeros() {
        56.. => mul8(a, b),
        48.. => mul16(a, b),
        32.. => mul32(a, b),
        _ => doubled(a, b, 32, mul32),
    }
}

/// Multiplies numbers of `2 * half` bits, given `mul` for `half` bits. With F = 2^half, F * F is F + F/2.
#[inline]
fn doubled(a: u64, b: u64, half: u32, mul: impl Fn(u64, u64) -> u64) -> u64 {
    let halves = |x: u64| (x >> half, x & ((1 << half) - 1));
    let ((a_high, a_low), (b_high, b_low)) = (halves(a), halves(b));
    let low = mul(a_low, b_low);
    (mul(a_high ^ a_low, b_high ^ b_low) ^ low) << half | (low ^ mul(mul(a_high, b_high), 1 << (half - 1)))
}

#[cfg(test)]
mod tests {
    use super::nim_mul;

    #[test]
    fn small_products_follow_the_definition() {
        for (a, b) in (0..20).flat_map(|a| (0..20).map(move |b| (a, b))) {
            let option = |x, y| nim_mul(x, b) ^ nim_mul(a, y) ^ nim_mul(x, y);
            let options: Vec<u64> = (0..a).flat_map(|x| (0..b).map(move |y| option(x, y))).collect();
            assert_eq!(Some(nim_mul(a, b)), (0..).find(|value| !options.contains(value)));
        }
    }

    #[test]
    fn large_products_obey_the_field_laws() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let [a, b, c] = [(); 3].map(|()| rng.u64(..) >> rng.u32(..64));
            assert_eq!(nim_mul(nim_mul(a, b), c), nim_mul(a, nim_mul(c, b)));
            assert_eq!(nim_mul(a, b ^ c), nim_mul(a, b) ^ nim_mul(a, c));
        }
        assert_eq!(nim_mul(1 << 32, 1 << 32), 3 << 31);
        assert_eq!(nim_mul(1 << 32, 12345), 12345 << 32);
    }
}
