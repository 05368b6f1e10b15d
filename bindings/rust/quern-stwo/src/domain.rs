//! Stwo's domains, as the C library names them.

use stwo::core::circle::{CirclePointIndex, Coset, M31_CIRCLE_LOG_ORDER};
use stwo::core::poly::circle::CircleDomain;

/// The C library's `first_point` for a line, or for the circle domain of which it is half.
pub(crate) fn first_point(half: Coset) -> u32 {
    assert!(
        half.log_size == 0 || half.step_size == CirclePointIndex::subgroup_gen(half.log_size),
        "quern: a coset must step by Stwo's generator of its subgroup"
    );
    assert!(half.initial_index.0 != 0, "quern: a subgroup is its own mirror image, and so no domain");
    if half.initial_index == Coset::half_odds(half.log_size).initial_index {
        0
    } else {
        half.initial_index.0 as u32
    }
}

/// If the domain is the first rows of a canonic one, which has its twiddles, how much larger that is.
pub(crate) fn log_blowup(domain: CircleDomain) -> Option<u32> {
    match first_point(domain.half_coset) {
        0 => Some(0),
        first if first.is_power_of_two() => {
            (M31_CIRCLE_LOG_ORDER - 1 - first.ilog2()).checked_sub(domain.log_size())
        }
        _ => None,
    }
}
