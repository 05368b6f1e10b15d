//! Runs a component's `evaluate` once, on numbers that record, and keeps what the C library needs to run it on every
//! row.

use std::ops::Range;

use num_traits::Zero;
use quern::logup::{self, Form, Logup, Term};
use quern::{Step, StepKind};
use stwo::core::fields::m31::M31;
use stwo::core::fields::qm31::QM31;
use stwo::core::Fraction;
use stwo::prover::Poly;
use stwo_constraint_framework::{EvalAtRow, INTERACTION_TRACE_IDX};

use crate::element::raw;
use crate::numbers::{record, Base, Secure};
use crate::QuernBackend;

/// A column's tree, and its number among the component's columns there.
type Place = (usize, usize);

/// The [`EvalAtRow`] of [`Recording::new`].
pub struct Recorder {
    /// How many columns of each tree have been taken.
    widths: Vec<usize>,
    /// What the steps' column numbers stand for.
    places: Vec<Place>,
    constraint_count: usize,
    /// Each with its number. Those of the lookups are left out.
    constraints: Vec<(usize, Secure)>,
    pending: Vec<Fraction<Secure, Secure>>,
    lookups: Option<Lookups>,
}

impl Recorder {
    fn take_columns(&mut self, tree: usize, count: usize) -> Range<usize> {
        self.widths.resize(self.widths.len().max(tree + 1), 0);
        self.widths[tree] += count;
        self.widths[tree] - count..self.widths[tree]
    }
}

fn form(value: Secure) -> Form {
    let terms = value.terms.into_iter().map(|(step, weight)| Term { step, weight: raw(weight) });
    Form { terms: terms.collect(), constant: raw(value.constant) }
}

impl EvalAtRow for Recorder {
    type F = Base;
    type EF = Secure;

    fn next_interaction_mask<const N: usize>(&mut self, tree: usize, offsets: [isize; N]) -> [Base; N] {
        let place = (tree, self.take_columns(tree, 1).start);
        self.places.push(place);
        offsets.map(|offset| Base::column(self.places.len() - 1, offset))
    }

    fn add_constraint<G>(&mut self, constraint: G)
    where
        Secure: From<G>,
    {
        self.constraints.push((self.constraint_count, constraint.into()));
        self.constraint_count += 1;
    }

    fn combine_ef(coordinates: [Base; 4]) -> Secure {
        Secure::from_coordinates(coordinates)
    }

    fn write_logup_frac(&mut self, fraction: Fraction<Secure, Secure>) {
        self.pending.push(fraction);
    }

    /// Each batch takes a constraint and four columns.
    fn finalize_logup_batched(&mut self, batch_of: &Vec<usize>) {
        assert!(self.lookups.is_none(), "the lookups were already finalized");
        assert_eq!(batch_of.len(), self.pending.len(), "each fraction needs a batch");
        let batches = batch_of.iter().max().expect("there are no lookups to finalize") + 1;
        let batched = |(fraction, &batch): (Fraction<_, _>, &usize)| logup::Fraction {
            numerator: form(fraction.numerator),
            denominator: form(fraction.denominator),
            batch: batch as u32,
        };
        let mut fractions: Vec<_> = self.pending.drain(..).zip(batch_of).map(batched).collect();
        fractions.sort_by_key(|fraction| fraction.batch);
        self.lookups = Some(Lookups {
            program: Program::default(),
            fractions,
            columns: self.take_columns(INTERACTION_TRACE_IDX, 4 * batches),
            constraints: self.constraint_count..self.constraint_count + batches,
        });
        self.constraint_count += batches;
    }

    fn finalize_logup(&mut self) {
        self.finalize_logup_batched(&(0..self.pending.len()).collect());
    }

    fn finalize_logup_in_pairs(&mut self) {
        self.finalize_logup_batched(&(0..self.pending.len()).map(|k| k / 2).collect());
    }
}

/// Steps, and the columns that they read.
#[derive(Default)]
pub(crate) struct Program {
    pub(crate) steps: Vec<Step>,
    places: Vec<Place>,
}

impl Program {
    /// Takes only what the roots depend on, and gives them their new numbers.
    fn for_roots(recorded: &[Step], places: &[Place], roots: Vec<&mut u32>) -> Self {
        let has_operands = |step: &Step| !matches!(step.kind, StepKind::Column | StepKind::Constant);
        let mut is_needed = vec![false; recorded.len()];
        roots.iter().for_each(|root| is_needed[**root as usize] = true);
        for (at, step) in recorded.iter().enumerate().rev() {
            if is_needed[at] && has_operands(step) {
                (is_needed[step.a as usize], is_needed[step.b as usize]) = (true, true);
            }
        }
        let mut program = Self::default();
        let (mut numbers, mut columns) = (vec![0; recorded.len()], vec![None; places.len()]);
        for (at, mut step) in recorded.iter().copied().enumerate().filter(|&(at, _)| is_needed[at]) {
            let a = step.a as usize;
            if has_operands(&step) {
                (step.a, step.b) = (numbers[a], numbers[step.b as usize]);
            } else if step.kind == StepKind::Column {
                step.a = *columns[a].get_or_insert_with(|| {
                    program.places.push(places[a]);
                    program.places.len() as u32 - 1
                });
            }
            numbers[at] = program.steps.len() as u32;
            program.steps.push(step);
        }
        roots.into_iter().for_each(|root| *root = numbers[*root as usize]);
        program
    }

    pub(crate) fn columns<'a>(&self, trees: &[Vec<&'a Poly<QuernBackend>>]) -> Vec<&'a Poly<QuernBackend>> {
        self.places.iter().map(|&place| column_at(trees, place)).collect()
    }
}

pub(crate) fn column_at<'a>(
    trees: &[Vec<&'a Poly<QuernBackend>>],
    (tree, column): Place,
) -> &'a Poly<QuernBackend> {
    match trees.get(tree).and_then(|columns| columns.get(column)) {
        Some(column) => column,
        None => panic!("quern: the component reads its column {column} of tree {tree}, which is not there"),
    }
}

pub(crate) struct Lookups {
    pub(crate) program: Program,
    fractions: Vec<logup::Fraction>,
    /// Among the component's interaction columns.
    pub(crate) columns: Range<usize>,
    pub(crate) constraints: Range<usize>,
}

impl Lookups {
    pub(crate) fn logup(&self, log_trace_size: u32) -> Logup<'_> {
        Logup { steps: &self.program.steps, fractions: &self.fractions, log_trace_size }
    }
}

/// A component's constraints and lookups, for a hand-written `ComponentProver<QuernBackend>`. A `FrameworkComponent`
/// makes its own whenever it needs one, unless it is [bound](Self::bind) to one.
///
/// It holds the numbers that `evaluate` used, such as lookup challenges, and serves every proof that has the same.
///
/// Its methods take the component's own columns, tree by tree, in the order in which `evaluate` takes them.
pub struct Recording {
    pub(crate) log_size: u32,
    constraint_count: usize,
    /// Ends with the constraints over M31.
    pub(crate) program: Program,
    /// For each of those, the number of the component's constraint that it is a term of, and its factor there.
    pub(crate) terms: Vec<(usize, QM31)>,
    pub(crate) lookups: Option<Lookups>,
}

impl Recording {
    /// Records one row of a trace that has `2^log_size`.
    pub fn new(log_size: u32, evaluate: impl FnOnce(Recorder) -> Recorder) -> Self {
        let ((recorder, one), recorded) = record(|| {
            let recorder = Recorder {
                widths: Vec::new(),
                places: Vec::new(),
                constraint_count: 0,
                constraints: Vec::new(),
                pending: Vec::new(),
                lookups: None,
            };
            (evaluate(recorder), Base::from(M31(1)).step())
        });
        let Recorder { places, constraint_count, constraints, pending, mut lookups, .. } = recorder;
        assert!(pending.is_empty(), "the lookups were not finalized");

        let (mut roots, mut terms) = (Vec::new(), Vec::new());
        for (number, constraint) in constraints {
            let constant = (!constraint.constant.is_zero()).then_some((one, constraint.constant));
            for (step, factor) in constraint.terms.into_iter().chain(constant) {
                roots.push(step);
                terms.push((number, factor));
            }
        }
        let mut program = Program::for_roots(&recorded, &places, roots.iter_mut().collect());
        program.steps.extend(roots.into_iter().map(|a| Step { kind: StepKind::Constraint, a, b: 0 }));

        if let Some(lookups) = &mut lookups {
            let forms = lookups.fractions.iter_mut().flat_map(|f| [&mut f.numerator, &mut f.denominator]);
            let roots = forms.flat_map(|form| &mut form.terms).map(|term| &mut term.step);
            lookups.program = Program::for_roots(&recorded, &places, roots.collect());
        }
        Self { log_size, constraint_count, program, terms, lookups }
    }

    /// Those of the lookups included.
    pub fn n_constraints(&self) -> usize {
        self.constraint_count
    }
}
