//! Objects of the C library, which are destroyed when they are dropped.

use std::ptr;

use quern_sys::{quern_context, quern_status};

use crate::error::check;
use crate::{Context, Result};

type Destroy<T> = unsafe extern "C" fn(*mut T);

/// One that belongs to no context.
pub struct Owned<T> {
    pub(crate) raw: *mut T,
    destroy: Destroy<T>,
}

impl<T> Owned<T> {
    /// # Safety
    /// If `create` succeeds, it gives what `destroy` takes.
    pub(crate) unsafe fn new(
        destroy: Destroy<T>,
        create: impl FnOnce(&mut *mut T) -> quern_status,
    ) -> Result<Self> {
        let mut raw = ptr::null_mut();
        check(create(&mut raw)).map(|()| Self { raw, destroy })
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: as `new` requires.
        unsafe { (self.destroy)(self.raw) }
    }
}

/// One that belongs to a context, which it keeps alive.
pub(crate) struct OnContext<T> {
    raw: *mut T,
    destroy: Destroy<T>,
    context: Context,
}

// SAFETY: the object is used only while its context is locked.
unsafe impl<T> Send for OnContext<T> {}
unsafe impl<T> Sync for OnContext<T> {}

impl<T> OnContext<T> {
    /// # Safety
    /// As for [`Owned::new`].
    pub unsafe fn new(
        context: &Context,
        destroy: Destroy<T>,
        create: impl FnOnce(*mut quern_context, &mut *mut T) -> quern_status,
    ) -> Result<Self> {
        let mut raw = ptr::null_mut();
        context.call(|context| create(context, &mut raw))?;
        Ok(Self { raw, destroy, context: context.clone() })
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Whatever uses the context must have its lock.
    pub fn raw(&self) -> *mut T {
        self.raw
    }

    pub fn locked<U>(&self, call: impl FnOnce(*mut T) -> U) -> U {
        self.context.locked(|_| call(self.raw))
    }

    pub fn call(&self, call: impl FnOnce(*mut T) -> quern_status) -> Result<()> {
        check(self.locked(call))
    }
}

impl<T> Drop for OnContext<T> {
    fn drop(&mut self) {
        // SAFETY: as `new` requires.
        self.locked(|raw| unsafe { (self.destroy)(raw) })
    }
}
