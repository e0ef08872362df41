//! Finds the word that a typing mistake was meant to be.

/// Longer words are not compared, as the cost grows with the product of the two lengths.
const MAX_WORD_BYTES: usize = 256;

/// The candidate that `word` most likely misspells, if any is close.
///
/// Letter case, `-`, `_` and spaces are ignored. Past that, one slip (a letter added, dropped,
/// changed or swapped with the next) is allowed for every three letters, up to three slips. Of
/// equally close candidates, the first wins.
///
/// ```
/// use scheduling_time::did_you_mean;
///
/// let keys = ["cron", "fixed_rate", "fixed_delay"];
/// assert_eq!(did_you_mean("fixedRate", keys), Some("fixed_rate"));
/// assert_eq!(did_you_mean("corn", keys), Some("cron"));
/// assert_eq!(did_you_mean("every", keys), None);
/// ```
pub fn did_you_mean<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    if word.len() > MAX_WORD_BYTES {
        return None;
    }
    let word = letters(word);
    let allowed = (word.len() / 3).min(3);
    candidates
        .into_iter()
        .filter_map(|candidate| {
            let other = letters(candidate);
            let near_in_length = word.len().abs_diff(other.len()) <= allowed;
            near_in_length.then(|| (slips(&word, &other), candidate))
        })
        .filter(|&(slips, _)| slips <= allowed)
        .min_by_key(|&(slips, _)| slips)
        .map(|(_, candidate)| candidate)
}

fn letters(word: &str) -> Vec<char> {
    word.chars()
        .filter(|character| !matches!(character, '-' | '_' | ' '))
        .flat_map(char::to_lowercase)
        .collect()
}

/// The edit distance, with a swap of neighbours counted as one edit.
fn slips(a: &[char], b: &[char]) -> usize {
    let mut row: Vec<usize> = (0..=b.len()).collect();
    let (mut one_up, mut two_up) = (row.clone(), row.clone());
    for i in 0..a.len() {
        std::mem::swap(&mut two_up, &mut one_up);
        std::mem::swap(&mut one_up, &mut row);
        row[0] = i + 1;
        for j in 0..b.len() {
            let changed = one_up[j] + usize::from(a[i] != b[j]);
            row[j + 1] = changed.min(one_up[j + 1] + 1).min(row[j] + 1);
            if i > 0 && j > 0 && a[i] == b[j - 1] && a[i - 1] == b[j] {
                row[j + 1] = row[j + 1].min(two_up[j - 1] + 1);
            }
        }
    }
    row[b.len()]
}
