//! Columns in a device's memory.

use std::marker::PhantomData;
use std::sync::OnceLock;
use std::{array, fmt};

use quern::{Buffer, Context, Point, SecureColumn};
use stwo::core::fields::m31::M31;
use stwo::prover::backend::{Column, ColumnOps};
use stwo::prover::secure_column::SecureColumnByCoords;

use crate::openings::Company;
use crate::{current_device, or_panic, Element, QuernBackend};

/// Columns that are made together share allocations of up to this many words.
const SLAB_WORDS: usize = 1 << 28;

/// What a column holds until it is first used. Stwo asks for these without naming a device, and on any thread.
#[derive(Clone, Copy)]
pub(crate) enum Recipe {
    Junk,
    Zeros,
    BarycentricWeights(Point),
}

pub struct DeviceColumn<T> {
    len: usize,
    pub(crate) recipe: Recipe,
    buffer: OnceLock<Buffer>,
    /// The columns that this one is read together with, for as long as it is unchanged.
    pub(crate) company: OnceLock<Company>,
    element: PhantomData<T>,
}

impl<T: Element> DeviceColumn<T> {
    pub(crate) fn from_recipe(len: usize, recipe: Recipe) -> Self {
        Self { len, recipe, buffer: OnceLock::new(), company: OnceLock::new(), element: PhantomData }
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
            let buffer = or_panic(device().buffer(self.len * T::WORDS));
            or_panic(match self.recipe {
                Recipe::Junk => Ok(()),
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
        match self.buffer.get() {
            Some(buffer) => Self::from_buffer(copy_of(buffer)),
            None => Self::from_recipe(self.len, self.recipe),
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
        let mut words = Vec::new();
        values.into_iter().for_each(|value| value.push_words(&mut words));
        Self::from_buffer(or_panic(current_device().upload(&words)))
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
        or_panic(self.buffer().to_vec()).chunks(T::WORDS).map(T::from_words).collect()
    }

    fn len(&self) -> usize {
        self.len
    }

    fn at(&self, index: usize) -> T {
        assert!(index < self.len, "index {index} is not within a column of {}", self.len);
        match self.company.get() {
            Some(company) => company.read(index, T::from_words),
            None => T::from_words(&or_panic(
                self.buffer().part(index * T::WORDS..(index + 1) * T::WORDS).to_vec(),
            )),
        }
    }

    fn set(&mut self, index: usize, value: T) {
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
