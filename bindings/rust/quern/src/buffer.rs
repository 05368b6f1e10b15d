//! Words in a device's memory.

use std::ops::Range;
use std::ptr;
use std::sync::{Arc, Weak};

use quern_sys as sys;

use crate::error::require;
use crate::{Context, Result};

const WORD_BYTES: u64 = 4;

/// A number of one or two words, of which any bits are a value.
pub trait Number: Copy + Default + sealed::Sealed {}

mod sealed {
    pub trait Sealed {}
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl sealed::Sealed for $number {}
        impl Number for $number {}
    )*};
}
numbers!(u32, i32, f32, u64, i64, f64);

struct Allocation {
    context: Context,
    raw: *mut sys::quern_buffer,
}

// SAFETY: the pointer is used only under the context's lock.
unsafe impl Send for Allocation {}
unsafe impl Sync for Allocation {}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: this is the only owner.
        self.context.locked(|_| unsafe { sys::quern_buffer_destroy(self.raw) })
    }
}

/// A range of 32-bit words on a device. Clones and parts share the words, which are freed with the last of them.
/// Rust never has a reference to the words, so they can be written through a shared handle.
#[derive(Clone)]
pub struct Buffer {
    allocation: Arc<Allocation>,
    words: Range<usize>,
}

/// A [`Buffer`] that does not keep its memory.
pub struct WeakBuffer {
    allocation: Weak<Allocation>,
    words: Range<usize>,
}

impl WeakBuffer {
    pub fn upgrade(&self) -> Option<Buffer> {
        Some(Buffer { allocation: self.allocation.upgrade()?, words: self.words.clone() })
    }
}

impl Context {
    /// The words are arbitrary until they are written.
    pub fn buffer(&self, words: usize) -> Result<Buffer> {
        let (mut raw, bytes) = (ptr::null_mut(), (words as u64).saturating_mul(WORD_BYTES));
        // SAFETY: the context is live.
        self.call(|context| unsafe { sys::quern_buffer_create(context, bytes, &mut raw) })?;
        // SAFETY: it has just been made.
        Ok(unsafe { self.adopt(raw, words) })
    }

    /// # Safety
    /// `raw` is a buffer of this context that nothing else owns.
    pub(crate) unsafe fn adopt(&self, raw: *mut sys::quern_buffer, words: usize) -> Buffer {
        Buffer { allocation: Arc::new(Allocation { context: self.clone(), raw }), words: 0..words }
    }

    pub fn upload(&self, words: &[u32]) -> Result<Buffer> {
        self.upload_numbers(words)
    }

    pub fn upload_numbers<T: Number>(&self, numbers: &[T]) -> Result<Buffer> {
        let buffer = self.buffer(size_of_val(numbers) / size_of::<u32>())?;
        buffer.write_numbers(numbers)?;
        Ok(buffer)
    }

    /// A buffer as the C API takes it. One of another context is refused, as its lock will not be held.
    pub(crate) fn slice(&self, buffer: &Buffer) -> Result<sys::quern_slice> {
        require(buffer.context() == self, "a buffer belongs to another context")?;
        Ok(buffer.raw())
    }

    pub(crate) fn slices(&self, buffers: &[&Buffer]) -> Result<Vec<sys::quern_slice>> {
        buffers.iter().map(|buffer| self.slice(buffer)).collect()
    }
}

impl Buffer {
    pub fn context(&self) -> &Context {
        &self.allocation.context
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// Operations take a part that starts at a multiple of 4 words, or if it is shorter, of its length.
    ///
    /// # Panics
    /// If the range is not within the buffer.
    pub fn part(&self, range: Range<usize>) -> Self {
        assert!(
            range.start <= range.end && range.end <= self.len(),
            "{range:?} is not within {} words",
            self.len()
        );
        let start = self.words.start;
        Self { allocation: self.allocation.clone(), words: start + range.start..start + range.end }
    }

    pub fn downgrade(&self) -> WeakBuffer {
        WeakBuffer { allocation: Arc::downgrade(&self.allocation), words: self.words.clone() }
    }

    fn raw(&self) -> sys::quern_slice {
        let bytes = |words: usize| words as u64 * WORD_BYTES;
        sys::quern_slice {
            buffer: self.allocation.raw,
            offset: bytes(self.words.start),
            bytes: bytes(self.len()),
        }
    }

    pub fn write(&self, words: &[u32]) -> Result<()> {
        self.write_numbers(words)
    }

    pub fn write_numbers<T: Number>(&self, numbers: &[T]) -> Result<()> {
        let to = self.raw();
        require(
            size_of_val(numbers) as u64 == to.bytes,
            "the words to write are not as many as the buffer's",
        )?;
        // SAFETY: the sizes agree, and without a stream the call is done with `numbers` when it returns.
        self.context().call(|_| unsafe {
            sys::quern_buffer_write(to.buffer, to.offset, numbers.as_ptr().cast(), to.bytes, ptr::null_mut())
        })
    }

    /// Writes columns of one length end to end, as quickly as one long slice.
    pub fn write_columns(&self, columns: &[&[u32]]) -> Result<()> {
        let (to, each) = (self.raw(), columns.first().map_or(0, |column| column.len()));
        let fit = columns.iter().all(|column| column.len() == each)
            && each.checked_mul(columns.len()) == Some(self.len());
        require(fit, "the columns differ in length, or their words are not as many as the buffer's")?;
        let starts: Vec<_> = columns.iter().map(|column| column.as_ptr().cast()).collect();
        // SAFETY: the sizes agree, and the call is done with the columns when it returns.
        self.context().call(|_| unsafe {
            sys::quern_buffer_write_parts(
                to.buffer,
                to.offset,
                starts.as_ptr(),
                starts.len(),
                each as u64 * WORD_BYTES,
            )
        })
    }

    pub fn to_vec(&self) -> Result<Vec<u32>> {
        self.to_numbers()
    }

    pub fn to_numbers<T: Number>(&self) -> Result<Vec<T>> {
        let mut numbers = vec![T::default(); self.len() * size_of::<u32>() / size_of::<T>()];
        self.read_numbers(&mut numbers)?;
        Ok(numbers)
    }

    pub fn read_numbers<T: Number>(&self, numbers: &mut [T]) -> Result<()> {
        let (from, data) = (self.raw(), numbers.as_mut_ptr().cast());
        require(
            size_of_val(numbers) as u64 == from.bytes,
            "the words to read are not as many as the buffer's",
        )?;
        // SAFETY: as in `write_numbers`.
        self.context().call(|_| unsafe {
            sys::quern_buffer_read(from.buffer, from.offset, data, from.bytes, ptr::null_mut())
        })
    }

    pub fn copy_from(&self, from: &Self) -> Result<()> {
        require(from.len() == self.len(), "a copy needs two buffers of one length")?;
        let (to, from) = (self.raw(), self.context().slice(from)?);
        // SAFETY: both buffers are live and of this context.
        self.context().call(|_| unsafe {
            sys::quern_buffer_copy(to.buffer, to.offset, from.buffer, from.offset, to.bytes, ptr::null_mut())
        })
    }

    pub fn clear(&self) -> Result<()> {
        let to = self.raw();
        // SAFETY: the buffer is live.
        self.context()
            .call(|_| unsafe { sys::quern_buffer_fill(to.buffer, to.offset, 0, to.bytes, ptr::null_mut()) })
    }
}
