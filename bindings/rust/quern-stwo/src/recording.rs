//! Numbers whose arithmetic is recorded as steps over M31. Constants are folded, so a value of QM31 whose
//! coordinates are partly known costs only what the others do.

use std::array;
use std::cell::RefCell;
use std::ops::{Add, AddAssign, Mul, MulAssign, Neg, Sub};

use num_traits::{One, Zero};
use quern::{Step, StepKind};
use stwo::core::fields::m31::M31;
use stwo::core::fields::qm31::QM31;
use stwo::core::fields::FieldExpOps;

thread_local! {
    /// Stwo makes numbers from nothing, with `zero` and `from`, so they cannot carry their recording.
    static STEPS: RefCell<Vec<Step>> = const { RefCell::new(Vec::new()) };
}

/// Gives what `work` returns, and the steps that its numbers refer to.
pub(crate) fn record<T>(work: impl FnOnce() -> T) -> (T, Vec<Step>) {
    let outer = STEPS.take();
    let result = work();
    (result, STEPS.replace(outer))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Base {
    Known(M31),
    Step(u32),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Secure(pub [Base; 4]);

fn push(kind: StepKind, a: u32, b: u32) -> u32 {
    STEPS.with_borrow_mut(|steps| {
        steps.push(Step { kind, a, b });
        steps.len() as u32 - 1
    })
}

impl Base {
    pub(crate) fn column(column: usize, offset: isize) -> Self {
        // Rows repeat with a period that divides 2^32.
        Self::Step(push(StepKind::Column, column as u32, offset as u32))
    }

    pub(crate) fn step(self) -> u32 {
        match self {
            Self::Known(value) => push(StepKind::Constant, value.0, 0),
            Self::Step(step) => step,
        }
    }

    fn with(self, kind: StepKind, other: Self) -> Self {
        Self::Step(push(kind, self.step(), other.step()))
    }
}

impl Add for Base {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        match (self, other) {
            (Self::Known(a), Self::Known(b)) => Self::Known(a + b),
            (Self::Known(M31(0)), x) | (x, Self::Known(M31(0))) => x,
            _ => self.with(StepKind::Add, other),
        }
    }
}

impl Sub for Base {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        match (self, other) {
            (Self::Known(a), Self::Known(b)) => Self::Known(a - b),
            (x, Self::Known(M31(0))) => x,
            _ => self.with(StepKind::Subtract, other),
        }
    }
}

impl Mul for Base {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        match (self, other) {
            (Self::Known(a), Self::Known(b)) => Self::Known(a * b),
            (Self::Known(M31(0)), _) | (_, Self::Known(M31(0))) => Self::zero(),
            (Self::Known(M31(1)), x) | (x, Self::Known(M31(1))) => x,
            _ => self.with(StepKind::Multiply, other),
        }
    }
}

impl Add for Secure {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(array::from_fn(|k| self.0[k] + other.0[k]))
    }
}

impl Sub for Secure {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(array::from_fn(|k| self.0[k] - other.0[k]))
    }
}

impl Mul for Secure {
    type Output = Self;
    /// (a + bu)(c + du) = ac + (2 + i) bd + (ad + bc) u, over CM31.
    fn mul(self, other: Self) -> Self {
        let times = |x: &[Base], y: &[Base]| [x[0] * y[0] - x[1] * y[1], x[0] * y[1] + x[1] * y[0]];
        let ((a, b), (c, d)) = (self.0.split_at(2), other.0.split_at(2));
        let (ac, bd, ad, bc) = (times(a, c), times(b, d), times(a, d), times(b, c));
        Self([bd[0] + bd[0] - bd[1] + ac[0], bd[1] + bd[1] + bd[0] + ac[1], ad[0] + bc[0], ad[1] + bc[1]])
    }
}

impl From<M31> for Base {
    fn from(value: M31) -> Self {
        Self::Known(value)
    }
}

impl From<Base> for Secure {
    fn from(value: Base) -> Self {
        Self([value, Base::zero(), Base::zero(), Base::zero()])
    }
}

impl From<M31> for Secure {
    fn from(value: M31) -> Self {
        Base::from(value).into()
    }
}

impl From<QM31> for Secure {
    fn from(value: QM31) -> Self {
        Self(value.to_m31_array().map(Base::Known))
    }
}

impl FieldExpOps for Base {
    fn inverse(&self) -> Self {
        match self {
            Self::Known(value) => Self::Known(value.inverse()),
            Self::Step(_) => panic!("quern: a constraint is a polynomial, and cannot divide by a column"),
        }
    }
}

/// What follows for a type from its three operations.
macro_rules! ring {
    ($type:ty, $is_zero:expr) => {
        impl Zero for $type {
            fn zero() -> Self {
                M31(0).into()
            }
            fn is_zero(&self) -> bool {
                $is_zero(self)
            }
        }
        impl One for $type {
            fn one() -> Self {
                M31(1).into()
            }
        }
        impl Neg for $type {
            type Output = Self;
            fn neg(self) -> Self {
                Self::zero() - self
            }
        }
        impl<T> AddAssign<T> for $type
        where
            Self: Add<T, Output = Self>,
        {
            fn add_assign(&mut self, other: T) {
                *self = *self + other;
            }
        }
        impl MulAssign for $type {
            fn mul_assign(&mut self, other: Self) {
                *self = *self * other;
            }
        }
    };
}
ring!(Base, |value: &Base| *value == Base::zero());
ring!(Secure, |value: &Secure| value.0.iter().all(Base::is_zero));

/// Operations between two types, done in the one that holds both.
macro_rules! mixed {
    (@one $trait:ident $method:ident: $left:ty, $right:ty => $both:ty) => {
        impl $trait<$right> for $left {
            type Output = $both;
            fn $method(self, other: $right) -> $both {
                <$both>::from(self).$method(<$both>::from(other))
            }
        }
    };
    ($($left:ty, $right:ty => $both:ty;)*) => {$(
        mixed!(@one Add add: $left, $right => $both);
        mixed!(@one Sub sub: $left, $right => $both);
        mixed!(@one Mul mul: $left, $right => $both);
    )*};
}
mixed! {
    Base, M31 => Base;
    Base, QM31 => Secure;
    Secure, M31 => Secure;
    Secure, QM31 => Secure;
    Secure, Base => Secure;
}
