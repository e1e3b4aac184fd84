//! CUDA's terms and the workbench's own. Each line of `glossary.tsv` has a term, its other
//! spellings between bars, and its definition.

use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Term {
    pub term: &'static str,
    pub also: Vec<&'static str>,
    pub definition: &'static str,
}

/// In alphabetical order.
pub fn terms() -> impl Iterator<Item = Term> {
    include_str!("glossary.tsv").lines().filter_map(|line| {
        let (term, rest) = line.split_once('\t')?;
        let (also, definition) = rest.split_once('\t')?;
        Some(Term { term, also: also.split_terminator('|').collect(), definition })
    })
}

/// In lower case, with single spaces.
fn plain(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

impl Term {
    fn spellings(&self) -> impl Iterator<Item = String> {
        let singular = [self.term].into_iter().chain(self.also.iter().copied()).map(plain);
        singular.flat_map(|spelling| [format!("{spelling}s"), spelling])
    }

    /// Where it first stands as a word of its own, in plain text.
    fn place_in(&self, text: &str) -> Option<usize> {
        let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let place = |spelling: String| {
            text.match_indices(&spelling).map(|(at, _)| at).find(|&at| {
                let (before, after) = (&text[..at], &text[at + spelling.len()..]);
                let joins_before = before.ends_with(is_in_word) && spelling.starts_with(is_in_word);
                let joins_after = after.starts_with(is_in_word) && spelling.ends_with(is_in_word);
                !joins_before && !joins_after
            })
        };
        self.spellings().filter_map(place).min()
    }
}

pub fn named(query: &str) -> Option<Term> {
    let query = plain(query.trim_end_matches("()"));
    terms().find(|term| term.spellings().any(|spelling| spelling == query))
}

/// The term that the query most resembles, if any does.
pub fn nearest(query: &str) -> Option<&'static str> {
    let query = plain(query);
    let likeness = |spelling: String| match query.len() {
        4..40 if spelling.starts_with(&query) => 0.9,
        ..40 => strsim::normalized_damerau_levenshtein(&query, &spelling),
        _ => 0.0,
    };
    let scored = terms().map(|it| (it.spellings().map(likeness).fold(0.0, f64::max), it.term));
    scored.filter(|(score, _)| *score >= 0.7).max_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
}

/// Those that a text uses, in the order in which they first appear.
pub fn used_in(text: &str) -> Vec<Term> {
    let text = plain(text);
    let mut found: Vec<_> = terms().filter_map(|it| Some((it.place_in(&text)?, it))).collect();
    found.sort_by_key(|(place, _)| *place);
    found.into_iter().map(|(_, term)| term).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_is_a_term_and_each_spelling_leads_to_its_own() {
        assert_eq!(terms().count(), include_str!("glossary.tsv").lines().count());
        for term in terms() {
            for spelling in term.spellings() {
                assert_eq!(named(&spelling).unwrap().term, term.term, "{spelling}");
            }
        }
    }

    #[test]
    fn terms_are_found_as_whole_words_in_the_order_of_the_text() {
        let names = |text| used_in(text).iter().map(|it| it.term).collect::<Vec<_>>();
        assert_eq!(names("Two Warps of f<<<1,2>>> ✓  0"), ["warp", "<<<>>>", "✓ 0"]);
        assert_eq!(names("warped planes my_block ✓ 01"), [""; 0]);
    }
}
