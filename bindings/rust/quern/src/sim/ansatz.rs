//! Circuits with parameters: their energies and adjoint gradients, for many sets of parameters in one call.
//!
//! SAFETY, for every call here: as in `state`.

use std::ptr;

use quern_sys as sys;

use super::{entries, filled, Angle, Circuit, Complex64, Controls, Pauli, Precision};
use crate::error::{check, invalid, require};
use crate::owned::Owned;
use crate::{Context, Result};

/// A sum of Pauli strings, each with its weight.
pub type Observable = [(Pauli, f64)];

/// Both go row after row, a row being a set of parameters.
#[derive(Clone, Debug, PartialEq)]
pub struct Evaluation {
    /// A value for each observable.
    pub values: Vec<f64>,
    /// For each observable, its derivative by each parameter.
    pub gradients: Vec<f64>,
}

/// It starts from |0...0>, and belongs to no context.
pub struct Ansatz(Owned<sys::quern_ansatz>);

// SAFETY: threads may share an ansatz, which changes only through `&mut`.
unsafe impl Send for Ansatz {}
unsafe impl Sync for Ansatz {}

impl Ansatz {
    /// One without gates.
    pub fn new(qubits: u32, parameters: usize) -> Result<Self> {
        unsafe {
            Owned::new(sys::quern_ansatz_destroy, |it| sys::quern_ansatz_create(qubits, parameters, it))
        }
        .map(Self)
    }

    /// The gates of a circuit that is neither dynamic nor noisy, with its [parameters](super::CircuitOptions).
    pub fn from_circuit(circuit: &Circuit) -> Result<Self> {
        unsafe {
            Owned::new(sys::quern_ansatz_destroy, |it| sys::quern_ansatz_from_circuit(circuit.0.raw, it))
        }
        .map(Self)
    }

    pub fn parameters(&self) -> usize {
        unsafe { sys::quern_ansatz_parameters(self.0.raw) }
    }

    /// A unitary.
    pub fn matrix(&mut self, targets: &[u32], matrix: &[Complex64], controls: Controls) -> Result<()> {
        let (matrix, count) = (entries(matrix, 2 * targets.len())?, targets.len() as u32);
        check(unsafe { sys::quern_ansatz_matrix(self.0.raw, targets.as_ptr(), count, matrix, controls) })
    }

    pub fn diagonal(&mut self, targets: &[u32], diagonal: &[Complex64], controls: Controls) -> Result<()> {
        let (diagonal, count) = (entries(diagonal, targets.len())?, targets.len() as u32);
        check(unsafe { sys::quern_ansatz_diagonal(self.0.raw, targets.as_ptr(), count, diagonal, controls) })
    }

    /// exp(-i angle/2 P), where the angle is `factor * parameters[parameter] + offset`.
    pub fn rotation(&mut self, string: Pauli, angle: Angle, controls: Controls) -> Result<()> {
        check(unsafe { sys::quern_ansatz_rotation(self.0.raw, string, angle, controls) })
    }

    /// Multiplies by e^(i angle) where the controls hold.
    pub fn phase(&mut self, angle: Angle, controls: Controls) -> Result<()> {
        check(unsafe { sys::quern_ansatz_phase(self.0.raw, angle, controls) })
    }

    /// For each set of parameters, the value of each observable. The sets follow one another.
    pub fn values(
        &self,
        context: &Context,
        parameters: &[f64],
        observables: &[&Observable],
    ) -> Result<Vec<f64>> {
        Ok(self.run(context, parameters, observables, false)?.values)
    }

    /// The same, with their gradients.
    pub fn gradients(
        &self,
        context: &Context,
        parameters: &[f64],
        observables: &[&Observable],
    ) -> Result<Evaluation> {
        self.run(context, parameters, observables, true)
    }

    fn run(
        &self,
        context: &Context,
        parameters: &[f64],
        observables: &[&Observable],
        differentiates: bool,
    ) -> Result<Evaluation> {
        let rows = parameters.len().checked_div(self.parameters()).unwrap_or(1);
        require(
            rows * self.parameters() == parameters.len(),
            "the parameters are not a whole number of sets",
        )?;
        let lists: Vec<(Vec<_>, Vec<_>)> =
            observables.iter().map(|terms| terms.iter().copied().unzip()).collect();
        let raw = |(strings, weights): &(Vec<Pauli>, Vec<f64>)| sys::quern_observable {
            strings: strings.as_ptr(),
            weights: weights.as_ptr(),
            count: strings.len(),
        };
        let raws: Vec<_> = lists.iter().map(raw).collect();
        let for_each_observable =
            |count: usize| count.checked_mul(raws.len()).ok_or_else(|| invalid("the results are too many"));
        let slopes = for_each_observable(if differentiates { parameters.len() } else { 0 })?;
        let mut gradients = Vec::new();
        let values = unsafe {
            filled(for_each_observable(rows)?, |values| {
                gradients = filled(slopes, |gradients| {
                    let sweep = sys::quern_sweep {
                        ansatz: self.0.raw,
                        rows,
                        parameters: parameters.as_ptr(),
                        observables: raws.as_ptr(),
                        observable_count: raws.len(),
                        values,
                        gradients: if differentiates { gradients } else { ptr::null_mut() },
                        ..Default::default()
                    };
                    context.call(|context| sys::quern_batch_run(context, &sweep, 1, Precision::Complex128))
                })?;
                Ok(())
            })
        }?;
        Ok(Evaluation { values, gradients })
    }
}
