//! Columns in a device's memory.

use std::sync::{OnceLock, PoisonError, RwLock};
use std::{array, fmt};

use quern::{Buffer, Context, Point, SecureColumn};
use stwo::core::fields::m31::M31;
use stwo::prover::backend::{Column, ColumnOps};
use stwo::prover::secure_column::SecureColumnByCoords;

use crate::device::chosen_device;
use crate::openings::Company;
use crate::{current_device, or_panic, Element, QuernBackend};

/// Columns that are made together share allocations of up to this many words.
pub(crate) const SLAB_WORDS: usize = 1 << 28;

/// What a column holds until it is first used. Stwo asks for these without naming a device, and on any thread.
#[derive(Clone, Copy)]
pub(crate) enum Recipe {
    Junk,
    Zeros,
    BarycentricWeights(Point),
    Draft,
}

/// Values that wait in host memory, where `set` is cheap, until an operation needs them.
#[derive(Clone)]
pub(crate) struct Draft<T> {
    pub(crate) values: Vec<T>,
    /// If the thread that wrote them had chosen one.
    pub(crate) device: Option<Context>,
}

pub struct DeviceColumn<T> {
    len: usize,
    pub(crate) recipe: Recipe,
    buffer: OnceLock<Buffer>,
    /// The columns that this one is read together with, for as long as it is unchanged.
    pub(crate) company: OnceLock<Company>,
    draft: RwLock<Option<Draft<T>>>,
}

impl<T: Element> DeviceColumn<T> {
    pub(crate) fn from_recipe(len: usize, recipe: Recipe) -> Self {
        Self { len, recipe, buffer: OnceLock::new(), company: OnceLock::new(), draft: RwLock::new(None) }
    }

    pub(crate) fn from_values(values: Vec<T>) -> Self {
        Self::from_draft(Draft { values, device: chosen_device() })
    }

    fn from_draft(draft: Draft<T>) -> Self {
        let column = Self::from_recipe(draft.values.len(), Recipe::Draft);
        Self { draft: Some(draft).into(), ..column }
    }

    pub(crate) fn draft_mut(&mut self) -> Option<&mut Draft<T>> {
        self.draft.get_mut().unwrap_or_else(PoisonError::into_inner).as_mut()
    }

    fn with_draft<R>(&self, read: impl FnOnce(&Draft<T>) -> R) -> Option<R> {
        self.draft.read().unwrap_or_else(PoisonError::into_inner).as_ref().map(read)
    }

    /// Whether it is nowhere yet, and zeros will do for it.
    fn is_blank(&self) -> bool {
        matches!(self.recipe, Recipe::Junk | Recipe::Zeros) && self.buffer.get().is_none()
    }

    fn zero() -> T {
        T::from_words(&vec![0; T::WORDS])
    }

    pub(crate) fn from_buffer(buffer: Buffer) -> Self {
        let column = Self::from_recipe(buffer.len() / T::WORDS, Recipe::Junk);
        Self { buffer: buffer.into(), ..column }
    }

    pub(crate) fn new_on(device: &Context, len: usize) -> Self {
        Self::from_buffer(or_panic(device.buffer(len * T::WORDS)))
    }

    /// The words, made on `device` if they are nowhere yet.
    pub(crate) fn buffer_or(&self, device: impl FnOnce() -> Context) -> &Buffer {
        self.buffer.get_or_init(|| {
            let mut draft = self.draft.write().unwrap_or_else(PoisonError::into_inner);
            if let Some(Draft { values, device: chosen }) = &*draft {
                let mut words = Vec::with_capacity(self.len * T::WORDS);
                values.iter().for_each(|value| value.push_words(&mut words));
                let buffer = or_panic(chosen.clone().unwrap_or_else(device).upload(&words));
                *draft = None;
                return buffer;
            }
            let buffer = or_panic(device().buffer(self.len * T::WORDS));
            or_panic(match self.recipe {
                Recipe::Junk | Recipe::Draft => Ok(()),
                Recipe::Zeros => buffer.clear(),
                Recipe::BarycentricWeights(point) => buffer.context().weights(&buffer, point),
            });
            buffer
        })
    }

    pub(crate) fn buffer(&self) -> &Buffer {
        self.buffer_or(current_device)
    }

    /// The words, for the caller's own operations through the `quern` crate.
    pub fn buffer_mut(&mut self) -> &Buffer {
        // Layers of a tree are handed out as often as they are asked for, so they must not be written.
        if matches!(self.company.take(), Some(Company::Layer(..))) {
            *self = self.clone();
        }
        self.buffer();
        self.recipe = Recipe::Junk;
        self.buffer()
    }

    pub fn device(&self) -> &Context {
        self.buffer().context()
    }

    /// The same words as another column, which the caller is giving up.
    fn part(&self, start: usize, len: usize) -> Self {
        let part = self.buffer().part(start * T::WORDS..(start + len) * T::WORDS);
        Self::from_buffer(if self.len.is_power_of_two() { part } else { copy_of(&part) })
    }
}

pub(crate) fn copy_of(buffer: &Buffer) -> Buffer {
    let copy = or_panic(buffer.context().buffer(buffer.len()));
    or_panic(copy.copy_from(buffer));
    copy
}

/// Columns of junk, with lengths that are powers of two, in few allocations.
pub(crate) fn new_columns(
    device: &Context,
    lengths: impl IntoIterator<Item = usize>,
) -> Vec<DeviceColumn<M31>> {
    let lengths: Vec<usize> = lengths.into_iter().collect();
    let mut columns = Vec::with_capacity(lengths.len());
    for run in lengths.chunk_by(|a, b| a == b) {
        let len = run[0];
        for group in run.chunks((SLAB_WORDS / len).max(1)) {
            let slab = or_panic(device.buffer(len * group.len()));
            columns.extend(
                (0..group.len()).map(|k| DeviceColumn::from_buffer(slab.part(k * len..(k + 1) * len))),
            );
        }
    }
    columns
}

pub(crate) fn new_array<const N: usize>(device: &Context, len: usize) -> [DeviceColumn<M31>; N] {
    new_columns(device, [len; N]).try_into().expect("as many as asked for")
}

pub(crate) fn new_secure(device: &Context, len: usize) -> SecureColumnByCoords<QuernBackend> {
    SecureColumnByCoords { columns: new_array(device, len) }
}

pub(crate) fn coordinates(column: &SecureColumnByCoords<QuernBackend>) -> SecureColumn<'_> {
    array::from_fn(|k| column.columns[k].buffer())
}

pub(crate) fn coordinates_mut(column: &mut SecureColumnByCoords<QuernBackend>) -> SecureColumn<'_> {
    column.columns.each_mut().map(DeviceColumn::buffer_mut)
}

impl<T: Element> Clone for DeviceColumn<T> {
    fn clone(&self) -> Self {
        if let Some(draft) = self.with_draft(Draft::clone) {
            return Self::from_draft(draft);
        }
        match (self.buffer.get(), self.recipe) {
            (Some(_), _) | (None, Recipe::Draft) => Self::from_buffer(copy_of(self.buffer())),
            (None, recipe) => Self::from_recipe(self.len, recipe),
        }
    }
}

impl<T> fmt::Debug for DeviceColumn<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DeviceColumn").field("len", &self.len).finish_non_exhaustive()
    }
}

impl<T: Element> FromIterator<T> for DeviceColumn<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Self::from_values(values.into_iter().collect())
    }
}

impl<T: Element> Column<T> for DeviceColumn<T> {
    fn zeros(len: usize) -> Self {
        Self::from_recipe(len, Recipe::Zeros)
    }

    unsafe fn uninitialized(len: usize) -> Self {
        Self::from_recipe(len, Recipe::Junk)
    }

    fn to_cpu(&self) -> Vec<T> {
        let read = || or_panic(self.buffer().to_vec()).chunks(T::WORDS).map(T::from_words).collect();
        self.with_draft(|draft| draft.values.clone()).unwrap_or_else(read)
    }

    fn len(&self) -> usize {
        self.len
    }

    fn at(&self, index: usize) -> T {
        assert!(index < self.len, "index {index} is not within a column of {}", self.len);
        if self.is_blank() {
            return Self::zero();
        }
        if self.buffer.get().is_none() {
            if let Some(value) = self.with_draft(|draft| draft.values[index].clone()) {
                return value;
            }
        }
        match self.company.get() {
            Some(company) => company.read(index, T::from_words),
            None => T::from_words(&or_panic(
                self.buffer().part(index * T::WORDS..(index + 1) * T::WORDS).to_vec(),
            )),
        }
    }

    fn set(&mut self, index: usize, value: T) {
        if self.is_blank() {
            *self = Self::from_values(vec![Self::zero(); self.len]);
        }
        if let Some(draft) = self.draft_mut() {
            draft.values[index] = value;
            return;
        }
        or_panic(self.buffer_mut().part(index * T::WORDS..(index + 1) * T::WORDS).write(&value.to_words()));
    }

    fn split_at_mid(mut self) -> (Self, Self) {
        self.buffer_mut();
        let half = self.len / 2;
        (self.part(0, half), self.part(half, self.len - half))
    }
}

impl<T: Element> ColumnOps<T> for QuernBackend {
    type Column = DeviceColumn<T>;

    fn bit_reverse_column(column: &mut Self::Column) {
        let buffer = column.buffer_mut();
        or_panic(buffer.context().bit_reverse(buffer, 4 * T::WORDS as u32));
    }
}
