//! A state vector or a density matrix, and its gates.
//!
//! SAFETY, for every call here: the C library checks the qubits, and each array has the length that it was checked or
//! made for.

use quern_sys as sys;

use super::{entries, filled, power_of_two, Channel, Complex64, Controls, Pauli, Precision, Statistics};
use crate::error::require;
use crate::owned::OnContext;
use crate::{Context, Result};

type Create = unsafe extern "C" fn(
    *mut sys::quern_context,
    u32,
    Precision,
    *mut *mut sys::quern_sim,
) -> sys::quern_status;

/// Gates are queued, and run many to a pass when a result is asked for. So any call may report a device's failure.
pub struct Simulator(pub(super) OnContext<sys::quern_sim>);

impl Simulator {
    /// A state vector in |0...0>.
    pub fn new(context: &Context, qubits: u32, precision: Precision) -> Result<Self> {
        Self::create(sys::quern_sim_create, context, qubits, precision)
    }

    /// A density matrix, which takes the memory of twice the qubits. Its amplitudes are its entries, row by row.
    pub fn density_matrix(context: &Context, qubits: u32, precision: Precision) -> Result<Self> {
        Self::create(sys::quern_sim_create_density, context, qubits, precision)
    }

    /// Collective, as are all its calls: one state vector, split between the ranks of a [team](crate::team).
    pub fn shared(context: &Context, qubits: u32, precision: Precision) -> Result<Self> {
        Self::create(sys::quern_sim_create_shared, context, qubits, precision)
    }

    pub fn shared_density_matrix(context: &Context, qubits: u32, precision: Precision) -> Result<Self> {
        Self::create(sys::quern_sim_create_shared_density, context, qubits, precision)
    }

    fn create(create: Create, context: &Context, qubits: u32, precision: Precision) -> Result<Self> {
        unsafe {
            OnContext::new(context, sys::quern_sim_destroy, |context, sim| {
                create(context, qubits, precision, sim)
            })
        }
        .map(Self)
    }

    /// The most device memory that a state vector holds, in bytes.
    pub fn need(qubits: u32, precision: Precision) -> u64 {
        unsafe { sys::quern_sim_need(qubits, precision) }
    }

    pub fn context(&self) -> &Context {
        self.0.context()
    }

    pub fn qubits(&self) -> u32 {
        self.0.locked(|sim| unsafe { sys::quern_sim_qubits(sim) })
    }

    pub fn is_density_matrix(&self) -> bool {
        self.0.locked(|sim| unsafe { sys::quern_sim_is_density(sim) })
    }

    pub fn statistics(&self) -> Statistics {
        self.0.locked(|sim| unsafe { sys::quern_sim_statistics(sim) })
    }

    /// Fixes the outcomes of measurements and shots, on every device alike.
    pub fn seed(&mut self, seed: u64) {
        self.0.locked(|sim| unsafe { sys::quern_sim_seed(sim, seed) })
    }

    /// Drops queued gates, and returns to |0...0>.
    pub fn restart(&mut self) -> Result<()> {
        self.0.call(|sim| unsafe { sys::quern_sim_restart(sim) })
    }

    /// Takes the state of a simulator of the same context, kind and size.
    pub fn copy_from(&mut self, from: &Self) -> Result<()> {
        require(self.context() == from.context(), "a simulator belongs to another context")?;
        self.0.call(|sim| unsafe { sys::quern_sim_copy(sim, from.0.raw()) })
    }

    /// Runs the queued gates, and waits for them.
    pub fn flush(&mut self) -> Result<()> {
        self.0.call(|sim| unsafe { sys::quern_sim_flush(sim) })
    }

    /// Any matrix, unitary or not.
    pub fn matrix(&mut self, targets: &[u32], matrix: &[Complex64], controls: Controls) -> Result<()> {
        let (matrix, count) = (entries(matrix, 2 * targets.len())?, targets.len() as u32);
        self.0.call(|sim| unsafe { sys::quern_sim_matrix(sim, targets.as_ptr(), count, matrix, controls) })
    }

    pub fn diagonal(&mut self, targets: &[u32], diagonal: &[Complex64], controls: Controls) -> Result<()> {
        let (diagonal, count) = (entries(diagonal, targets.len())?, targets.len() as u32);
        self.0
            .call(|sim| unsafe { sys::quern_sim_diagonal(sim, targets.as_ptr(), count, diagonal, controls) })
    }

    /// One of several matrices, which follow one another. `selectors[k]` is bit `k` of the number of the one that acts.
    pub fn multiplexer(
        &mut self,
        targets: &[u32],
        selectors: &[u32],
        matrices: &[Complex64],
        controls: Controls,
    ) -> Result<()> {
        let matrices = entries(matrices, 2 * targets.len() + selectors.len())?;
        let (count, selector_count) = (targets.len() as u32, selectors.len() as u32);
        self.0.call(|sim| unsafe {
            sys::quern_sim_multiplexer(
                sim,
                targets.as_ptr(),
                count,
                selectors.as_ptr(),
                selector_count,
                matrices,
                controls,
            )
        })
    }

    pub fn h(&mut self, target: u32, controls: Controls) -> Result<()> {
        let half = Complex64::from(std::f64::consts::FRAC_1_SQRT_2);
        self.matrix(&[target], &[half, half, half, -half], controls)
    }

    pub fn x(&mut self, target: u32, controls: Controls) -> Result<()> {
        self.0.call(|sim| unsafe { sys::quern_sim_x(sim, target, controls) })
    }

    pub fn cx(&mut self, control: u32, target: u32) -> Result<()> {
        self.0.call(|sim| unsafe { sys::quern_sim_cx(sim, control, target) })
    }

    pub fn cz(&mut self, a: u32, b: u32) -> Result<()> {
        self.0.call(|sim| unsafe { sys::quern_sim_cz(sim, a, b) })
    }

    pub fn swap(&mut self, a: u32, b: u32, controls: Controls) -> Result<()> {
        self.0.call(|sim| unsafe { sys::quern_sim_swap(sim, a, b, controls) })
    }

    /// Multiplies by e^(i angle) where the controls hold.
    pub fn phase(&mut self, angle: f64, controls: Controls) -> Result<()> {
        self.0.call(|sim| unsafe { sys::quern_sim_phase(sim, angle, controls) })
    }

    /// exp(-i angle/2 P)
    pub fn rotation(&mut self, string: Pauli, angle: f64, controls: Controls) -> Result<()> {
        self.0.call(|sim| unsafe { sys::quern_sim_pauli_rotation(sim, string, angle, controls) })
    }

    pub fn scale(&mut self, Complex64 { re, im }: Complex64) -> Result<()> {
        self.0.call(|sim| unsafe { sys::quern_sim_scale(sim, sys::quern_complex { re, im }) })
    }

    /// A density matrix gets the whole channel, and a state vector one of its operators, drawn by the seed.
    pub fn channel(&mut self, targets: &[u32], channel: &Channel) -> Result<()> {
        let count = targets.len() as u32;
        self.0.call(|sim| unsafe { sys::quern_sim_channel(sim, targets.as_ptr(), count, channel.0.raw) })
    }

    /// Any linear map on the targets' entries of a density matrix.
    pub fn superoperator(&mut self, targets: &[u32], matrix: &[Complex64]) -> Result<()> {
        let (matrix, count) = (entries(matrix, 4 * targets.len())?, targets.len() as u32);
        self.0.call(|sim| unsafe { sys::quern_sim_superoperator(sim, targets.as_ptr(), count, matrix) })
    }

    /// Whether the qubit was found to be 1.
    pub fn measure(&mut self, qubit: u32) -> Result<bool> {
        let mut outcome = 0;
        self.0.call(|sim| unsafe { sys::quern_sim_measure(sim, qubit, &mut outcome) })?;
        Ok(outcome == 1)
    }

    /// Keeps one outcome, and gives its probability.
    pub fn collapse(&mut self, qubit: u32, outcome: bool) -> Result<f64> {
        let mut probability = 0.0;
        self.0
            .call(|sim| unsafe { sys::quern_sim_collapse(sim, qubit, outcome.into(), &mut probability) })?;
        Ok(probability)
    }

    pub fn reset(&mut self, qubit: u32) -> Result<()> {
        self.0.call(|sim| unsafe { sys::quern_sim_reset(sim, qubit) })
    }

    /// Independent outcomes of all qubits. This and the calls below leave the state as it is.
    pub fn sample(&mut self, shots: usize) -> Result<Vec<u64>> {
        unsafe { filled(shots, |out| self.0.call(|sim| sys::quern_sim_sample(sim, shots, out))) }
    }

    /// Of the outcomes of these qubits, of which `qubits[k]` is bit `k` of the index.
    pub fn probabilities(&mut self, qubits: &[u32]) -> Result<Vec<f64>> {
        let (start, count) = (qubits.as_ptr(), qubits.len());
        unsafe {
            filled(power_of_two(count)?, |out| {
                self.0.call(|sim| sys::quern_sim_marginal(sim, start, count as u32, out))
            })
        }
    }

    /// The density matrix of these qubits, with all others traced out.
    pub fn partial_trace(&mut self, qubits: &[u32]) -> Result<Vec<Complex64>> {
        let (start, count) = (qubits.as_ptr(), qubits.len());
        unsafe {
            filled(power_of_two(2 * count)?, |out: *mut Complex64| {
                self.0.call(|sim| sys::quern_sim_density(sim, start, count as u32, out.cast()))
            })
        }
    }

    /// Of each string. Give them in one call, as they share passes over the state.
    pub fn expectation(&mut self, strings: &[Pauli]) -> Result<Vec<f64>> {
        let (start, count) = (strings.as_ptr(), strings.len());
        unsafe { filled(count, |out| self.0.call(|sim| sys::quern_sim_expectation(sim, start, count, out))) }
    }

    pub fn amplitudes(&mut self, indices: &[u64]) -> Result<Vec<Complex64>> {
        let (start, count) = (indices.as_ptr(), indices.len());
        unsafe {
            filled(count, |out: *mut Complex64| {
                self.0.call(|sim| sys::quern_sim_amplitudes(sim, start, count, out.cast()))
            })
        }
    }

    /// All the amplitudes.
    pub fn to_vec(&mut self) -> Result<Vec<Complex64>> {
        let count = power_of_two((self.qubits() as usize) << usize::from(self.is_density_matrix()))?;
        unsafe {
            filled(count, |out: *mut Complex64| {
                self.0.call(|sim| sys::quern_sim_read(sim, 0, count, out.cast()))
            })
        }
    }

    /// The amplitudes from number `first` on.
    pub fn read(&mut self, first: u64, amplitudes: &mut [Complex64]) -> Result<()> {
        self.0.call(|sim| unsafe {
            sys::quern_sim_read(sim, first, amplitudes.len(), amplitudes.as_mut_ptr().cast())
        })
    }

    /// Sets the amplitudes from number `first` on. The norm is the caller's business.
    pub fn write(&mut self, first: u64, amplitudes: &[Complex64]) -> Result<()> {
        self.0.call(|sim| unsafe {
            sys::quern_sim_write(sim, first, amplitudes.len(), amplitudes.as_ptr().cast())
        })
    }
}
