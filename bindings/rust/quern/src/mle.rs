//! Multilinear polynomials and GKR, as in `api/quern/circle/mle.h`.
//!
//! SAFETY, for every call here: as in `circle`.

use quern_sys as sys;

use crate::{Buffer, Context, GkrKind, Qm31, Result};

pub struct GkrLayer<'a> {
    pub kind: GkrKind,
    /// The factors or the denominators.
    pub values: &'a Buffer,
    pub numerators: Option<&'a Buffer>,
}

impl Context {
    fn layer(&self, layer: &GkrLayer) -> Result<sys::quern_gkr_layer> {
        let numerators =
            layer.numerators.map_or(Ok(Default::default()), |numerators| self.slice(numerators))?;
        Ok(sys::quern_gkr_layer { kind: layer.kind, values: self.slice(layer.values)?, numerators })
    }

    pub fn mle_fold(&self, folded: &Buffer, values: &Buffer, x: Qm31) -> Result<()> {
        let (folded, values) = (self.slice(folded)?, self.slice(values)?);
        self.call(|_| unsafe { sys::quern_mle_fold(folded, values, x) })
    }

    pub fn mle_fold_base(&self, folded: &Buffer, values: &Buffer, x: Qm31) -> Result<()> {
        let (folded, values) = (self.slice(folded)?, self.slice(values)?);
        self.call(|_| unsafe { sys::quern_mle_fold_base(folded, values, x) })
    }

    pub fn mle_eq_table(&self, table: &Buffer, y: &[Qm31], scale: Qm31) -> Result<()> {
        let (table, variables) = (self.slice(table)?, y.len().try_into().unwrap_or(u32::MAX));
        self.call(|_| unsafe { sys::quern_mle_eq_table(table, y.as_ptr(), variables, scale) })
    }

    pub fn gkr_next_layer(&self, next: &GkrLayer, layer: &GkrLayer) -> Result<()> {
        let (next, layer) = (self.layer(next)?, self.layer(layer)?);
        self.call(|_| unsafe { sys::quern_gkr_next_layer(&next, &layer) })
    }

    /// The sums at 0 and at 2.
    pub fn gkr_round_sums(&self, layer: &GkrLayer, eq: &Buffer, lambda: Qm31) -> Result<[Qm31; 2]> {
        let (layer, eq, mut sums) = (self.layer(layer)?, self.slice(eq)?, [Qm31::default(); 2]);
        self.call(|_| unsafe { sys::quern_gkr_round_sums(sums.as_mut_ptr(), &layer, eq, lambda) })?;
        Ok(sums)
    }
}
