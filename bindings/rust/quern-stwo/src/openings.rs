//! Makes Stwo's reads cheap. It asks for one value of one column at a time, tens of thousands of times, and a round
//! trip to a device for each would cost more than the proof.
//!
//! So columns that were committed together are read together, as are the layers of a tree. And since every tree is
//! opened along the same few paths, each read that misses leaves a hint, and fetches what all hints so far suggest.
//! A wrong guess costs only time.

use std::cell::RefCell;
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use quern::{Buffer, Hash, Point, Qm31, WeakBuffer};
use stwo::core::fields::m31::M31;
use stwo::prover::backend::Column;

use crate::{or_panic, DeviceColumn};

/// Above any real number of queries. It bounds the cost of a miss for a caller who reads everything.
const MOST_HINTS: usize = 2048;
const MOST_CACHED_WORDS: usize = 1 << 24;

thread_local! {
    /// Each is an index, plus the length of the column in which it was read: a node of a binary heap.
    static HINTS: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

/// A new commitment is opened elsewhere than the old ones were.
pub(crate) fn forget_hints() {
    HINTS.with_borrow_mut(Vec::clear);
}

fn hints_with(node: usize) -> Vec<usize> {
    HINTS.with_borrow_mut(|hints| {
        if hints.len() == MOST_HINTS {
            hints.clear();
        }
        hints.push(node);
        hints.clone()
    })
}

/// The hinted node's ancestor at a depth, or the node itself.
fn at_depth(node: usize, depth: u32) -> Option<usize> {
    node.ilog2().checked_sub(depth).map(|above| node >> above)
}

pub(crate) enum Company {
    Member(Arc<Family>, usize),
    /// The layer of 2^depth nodes.
    Layer(Arc<Tree>, u32),
}

impl Company {
    pub(crate) fn read<T>(&self, index: usize, decode: impl FnOnce(&[u32]) -> T) -> T {
        match self {
            Self::Member(family, member) => decode(&[family.word(*member, index)]),
            Self::Layer(tree, depth) => decode(&tree.node((1 << depth) + index)),
        }
    }
}

/// Columns of one length. It keeps none of them alive.
pub(crate) struct Family {
    members: Vec<WeakBuffer>,
    log_size: u32,
    /// By its first row, each run that has been read: the first member's words, then the next one's.
    runs: Mutex<HashMap<usize, Vec<u32>>>,
    values: Mutex<HashMap<(Point, bool), Vec<Qm31>>>,
}

impl Family {
    /// Makes families of the columns that have none.
    pub(crate) fn gather<'a>(columns: impl IntoIterator<Item = &'a DeviceColumn<M31>>) {
        let mut lone: Vec<_> =
            columns.into_iter().filter(|c| c.company.get().is_none() && c.len() > 1).collect();
        lone.sort_by_key(|column| column.len());
        for columns in lone.chunk_by(|a, b| a.len() == b.len()) {
            let family = Arc::new(Self {
                members: columns.iter().map(|column| column.buffer().downgrade()).collect(),
                log_size: columns[0].len().ilog2(),
                runs: Mutex::default(),
                values: Mutex::default(),
            });
            for (member, column) in columns.iter().enumerate() {
                column.company.get_or_init(|| Company::Member(family.clone(), member));
            }
        }
    }

    /// Calls `work` with every member, or for one that is gone, with the one that is asking.
    fn with_members<T>(&self, asking: usize, work: impl FnOnce(&[&Buffer]) -> T) -> T {
        let asking = self.members[asking].upgrade().expect("the column that asks is alive");
        let members: Vec<_> = self.members.iter().map(WeakBuffer::upgrade).collect();
        work(&members.iter().map(|member| member.as_ref().unwrap_or(&asking)).collect::<Vec<_>>())
    }

    fn word(&self, member: usize, row: usize) -> u32 {
        // A lifted row is one of a pair, and a FRI layer is opened in runs that fold together.
        let len = 1 << self.log_size;
        let run = len.min(if self.members.len() <= 4 { 16 } else { 2 });
        let (first, place) = (row / run * run, member * run + row % run);
        let mut runs = self.runs.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(words) = runs.get(&first) {
            return words[place];
        }
        if runs.len() * run * self.members.len() > MOST_CACHED_WORDS {
            runs.clear();
        }
        let hinted = hints_with(len + row).into_iter().filter_map(|node| at_depth(node, self.log_size));
        let firsts = hinted.map(|node| (node - len) / run * run);
        let wanted = distinct(firsts.filter(|first| !runs.contains_key(first)));
        let rows: Vec<_> = wanted.iter().flat_map(|&first| first as u64..(first + run) as u64).collect();
        let words = self.with_members(member, |columns| {
            or_panic(columns[0].context().read_rows(columns, self.log_size, &rows))
        });
        runs.extend(wanted.into_iter().enumerate().map(|(k, first)| {
            (first, words.chunks(rows.len()).flat_map(|column| &column[k * run..][..run]).copied().collect())
        }));
        runs[&first][place]
    }

    /// A member's value at a point, from `evaluate` on all members the first time. `as_coefficients` tells the two
    /// meanings of a column apart.
    pub(crate) fn value(
        &self,
        member: usize,
        point: Point,
        as_coefficients: bool,
        evaluate: impl FnOnce(&[&Buffer]) -> Vec<Qm31>,
    ) -> Qm31 {
        let mut values = self.values.lock().unwrap_or_else(PoisonError::into_inner);
        // A preprocessed tree serves many proofs, each with points of its own.
        if values.len() > 64 {
            values.clear();
        }
        values.entry((point, as_coefficients)).or_insert_with(|| self.with_members(member, evaluate))[member]
    }
}

fn distinct(numbers: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut numbers: Vec<_> = numbers.collect();
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}

/// A whole Merkle tree, as a binary heap of hashes.
pub(crate) struct Tree {
    pub(crate) hasher: quern::Hasher,
    pub(crate) hashes: Buffer,
    depth: u32,
    /// With each node it has those above.
    nodes: Mutex<HashMap<usize, Hash>>,
}

impl Tree {
    pub(crate) fn new(hasher: quern::Hasher, hashes: Buffer, depth: u32) -> Arc<Self> {
        Arc::new(Self { hasher, hashes, depth, nodes: Mutex::default() })
    }

    fn node(&self, node: usize) -> Hash {
        let mut nodes = self.nodes.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&hash) = nodes.get(&node) {
            return hash;
        }
        if 8 * nodes.len() > MOST_CACHED_WORDS {
            nodes.clear();
        }
        let path = |hint| (0..=self.depth).rev().filter_map(move |depth| at_depth(hint, depth));
        let unread = |hint| path(hint).take_while(|node| !nodes.contains_key(node));
        // Near the leaves of a FRI layer, whole small subtrees are opened.
        let run = |node: usize| if node.ilog2() + 2 > self.depth && node > 3 { 4 } else { 2.min(node) };
        let firsts = hints_with(node).into_iter().flat_map(unread).map(|node| node / run(node) * run(node));
        let wanted: Vec<_> = distinct(firsts)
            .into_iter()
            .flat_map(|first| first as u64..(first + run(first)) as u64)
            .collect();
        let hashes = or_panic(self.hashes.context().read_nodes(&self.hashes, &wanted));
        nodes.extend(wanted.into_iter().map(|node| node as usize).zip(hashes));
        nodes[&node]
    }
}
