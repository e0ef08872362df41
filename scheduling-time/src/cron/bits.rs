//! Sets of small numbers, held as masks in which bit `n` stands for `n`.

/// The numbers from `first` to `last`, both included and below 64.
pub(super) const fn span(first: u32, last: u32) -> u64 {
    (u64::MAX << first) & (u64::MAX >> (63 - last))
}

/// The smallest member that is at least `from`, which is below 64.
#[inline]
pub(super) fn first_from(set: u64, from: u32) -> Option<u32> {
    let rest = set >> from;
    (rest != 0).then(|| from + rest.trailing_zeros())
}

/// The members, smallest first.
pub(super) fn members(mut set: u64) -> impl Iterator<Item = u32> + Clone {
    std::iter::from_fn(move || {
        let member = first_from(set, 0)?;
        set &= set - 1;
        Some(member)
    })
}

/// Groups rising numbers into runs of neighbours, each given as its first and last.
pub(super) fn runs(numbers: impl IntoIterator<Item = u32>) -> Vec<(u32, u32)> {
    let mut runs: Vec<(u32, u32)> = Vec::new();
    for number in numbers {
        match runs.last_mut() {
            Some((_, last)) if *last + 1 == number => *last = number,
            _ => runs.push((number, number)),
        }
    }
    runs
}
