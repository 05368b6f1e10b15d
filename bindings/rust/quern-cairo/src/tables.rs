//! The preprocessed columns, and what stwo-cairo's generators derive from them whatever the program.

use std::panic::resume_unwind;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use stwo_cairo_adapter::ProverInput;
use stwo_cairo_common::preprocessed_columns::preprocessed_trace::{
    PreProcessedColumn, PreProcessedTrace, PreProcessedTraceVariant, Seq,
};
use stwo_cairo_prover::witness::cairo::create_cairo_claim_generator;
use stwo_cairo_prover::witness::cairo_claim_generator::CairoClaimGenerator;
use stwo_cairo_prover::witness::components::pedersen_points_table_window_bits_18::ClaimGenerator as PointCounter;

/// Each trace that hashes with the canonical Pedersen table uses up a `PointCounter`. Making one takes a single core
/// about as long as all of them take to write a trace, as it puts 2^23 row numbers in a hash map. So they are made ahead.
pub(crate) struct Tables {
    pub(crate) trace: Arc<PreProcessedTrace>,
    /// The same, but with 16 of those row numbers. No other generator reads them.
    abridged: Arc<PreProcessedTrace>,
    next_counter: Mutex<Option<JoinHandle<PointCounter>>>,
}

impl Tables {
    pub(crate) fn new(variant: PreProcessedTraceVariant) -> Self {
        let mut abridged = variant.to_preprocessed_trace();
        let short = abridged.column_indices[&Seq::new(4).id()];
        abridged.column_indices.entry(Seq::new(23).id()).and_modify(|index| *index = short);
        Self {
            trace: Arc::new(variant.to_preprocessed_trace()),
            abridged: Arc::new(abridged),
            next_counter: Mutex::default(),
        }
    }

    /// Gives the counter that was made ahead, if there is one, and starts on the next.
    fn replace_counter(&self) -> Option<JoinHandle<PointCounter>> {
        let trace = self.trace.clone();
        let next = thread::spawn(|| PointCounter::new(trace));
        self.next_counter.lock().unwrap_or_else(PoisonError::into_inner).replace(next)
    }

    /// From now on, counters are made ahead.
    pub(crate) fn expect_many_traces(&self) {
        if self.trace.variant == PreProcessedTraceVariant::Canonical {
            self.replace_counter();
        }
    }

    /// Has stwo-cairo compute its points, which it does with rayon when they are first read. If its workers were the
    /// first to read them, all would wait for one, which might wait for itself.
    pub(crate) fn compute_points(&self) {
        for column in &self.trace.columns {
            column.packed_at(0);
        }
    }

    pub(crate) fn generator(&self, input: ProverInput) -> CairoClaimGenerator {
        let mut generator = create_cairo_claim_generator(input, self.abridged.clone());
        if let Some(counter) = &mut generator.pedersen_points_table_window_bits_18 {
            let is_ahead = self.next_counter.lock().unwrap_or_else(PoisonError::into_inner).is_some();
            *counter = match is_ahead.then(|| self.replace_counter()).flatten() {
                Some(made) => made.join().unwrap_or_else(|panic| resume_unwind(panic)),
                None => PointCounter::new(self.trace.clone()),
            };
        }
        self.compute_points();
        generator
    }
}
