//! A small search engine: it indexes made-up documents, and answers ranked and boolean queries.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap};

const N_WORDS: usize = 30_000;
const N_DOCUMENTS: usize = 20_000;
const N_QUERIES: usize = 2_000;
const SYLLABLES: [&str; 12] = [
    "ka", "lo", "min", "ter", "su", "pra", "vel", "o", "dis", "an", "ique", "re",
];

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1);
        (self.0 >> 33) as usize % limit
    }

    /// A few words are common and most are rare, as in real text.
    fn word(&mut self) -> String {
        let mut rank = (N_WORDS as f64).powf(self.below(1 << 20) as f64 / 1048576.0) as usize;
        let mut word = String::new();
        while rank > 0 {
            word.push_str(SYLLABLES[rank % SYLLABLES.len()]);
            rank /= SYLLABLES.len();
        }
        word
    }

    fn document(&mut self) -> String {
        let mut text = String::new();
        for _ in 0..3 + self.below(10) {
            let words: Vec<String> = (0..4 + self.below(12)).map(|_| self.word()).collect();
            let sentence = words.join(" ");
            text += &format!("{}{}. ", sentence[..1].to_uppercase(), &sentence[1..]);
        }
        text
    }
}

struct Posting {
    document: usize,
    count: u32,
}

#[derive(Default)]
struct Index {
    postings: HashMap<String, Vec<Posting>>,
    lengths: Vec<u32>,
}

impl Index {
    fn add(&mut self, text: &str) {
        let mut counts = BTreeMap::new();
        for word in text.split(|c: char| !c.is_alphabetic()) {
            if !word.is_empty() {
                *counts.entry(word.to_lowercase()).or_insert(0) += 1;
            }
        }
        let document = self.lengths.len();
        self.lengths.push(counts.values().sum());
        for (word, count) in counts {
            let postings = self.postings.entry(word).or_default();
            postings.push(Posting { document, count });
        }
    }

    fn find(&self, word: &str) -> &[Posting] {
        self.postings.get(word).map_or(&[], Vec::as_slice)
    }
}

trait Query {
    fn answer(&self, index: &Index) -> Vec<usize>;
}

/// The ten best documents for any of the words.
struct Ranked(Vec<String>);

impl Query for Ranked {
    fn answer(&self, index: &Index) -> Vec<usize> {
        let mut scores: HashMap<usize, f64> = HashMap::new();
        for postings in self.0.iter().map(|word| index.find(word)) {
            let rarity = (index.lengths.len() as f64 / (postings.len() + 1) as f64).ln();
            for posting in postings.iter().filter(|_| rarity > 1.0) {
                let share = f64::from(posting.count) / f64::from(index.lengths[posting.document]);
                *scores.entry(posting.document).or_default() += rarity * share;
            }
        }
        let mut best: BinaryHeap<_> = scores.iter().map(|(d, s)| (s.to_bits(), *d)).collect();
        (0..10).filter_map(|_| Some(best.pop()?.1)).collect()
    }
}

/// The documents that have both words.
struct Both(String, String);

impl Query for Both {
    fn answer(&self, index: &Index) -> Vec<usize> {
        let set = |word| -> BTreeSet<_> { index.find(word).iter().map(|p| p.document).collect() };
        set(&self.0).intersection(&set(&self.1)).copied().collect()
    }
}

fn run_once(random: &mut Random) -> usize {
    let mut index = Index::default();
    for _ in 0..N_DOCUMENTS {
        index.add(&random.document());
    }
    let mut sum = 0;
    for number in 0..N_QUERIES {
        let query: Box<dyn Query> = match number % 3 {
            0 => Box::new(Both(random.word(), random.word())),
            _ => Box::new(Ranked((0..3).map(|_| random.word()).collect())),
        };
        sum += query.answer(&index).iter().sum::<usize>();
    }
    sum
}

fn main() {
    let n_rounds: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut random = Random(1);
    for _ in 0..n_rounds {
        println!("{}", run_once(&mut random));
    }
}
