//! Numbers whose arithmetic is recorded as steps over M31. Constants are folded. A value of QM31 stays a weighted sum
//! of steps for as long as it can, as the C library adds a term of such a sum in one instruction.

use std::array;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::mem;
use std::ops::{Add, AddAssign, Mul, MulAssign, Neg, Sub};

use num_traits::{One, Zero};
use quern::{Step, StepKind};
use stwo::core::fields::m31::M31;
use stwo::core::fields::qm31::QM31;
use stwo::core::fields::FieldExpOps;

/// Above the width of real lookups. It bounds the work that each use of a sum repeats.
const MOST_TERMS: usize = 256;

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
pub enum Base {
    Known(M31),
    Step(u32),
}

/// The sum of a constant and of steps' values, each times its weight.
#[derive(Clone, Debug)]
pub struct Secure {
    pub(crate) terms: BTreeMap<u32, QM31>,
    pub(crate) constant: QM31,
}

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

impl Secure {
    pub(crate) fn from_coordinates(coordinates: [Base; 4]) -> Self {
        let unit = |k| QM31::from_m31_array(array::from_fn(|j| M31((j == k).into())));
        (0..4).fold(Self::zero(), |sum, k| sum + coordinates[k] * unit(k))
    }

    fn coordinates(&self) -> [Base; 4] {
        let add_term = |sum: Base, step: u32, factor: M31| {
            if factor == -M31(1) {
                sum - Base::Step(step)
            } else {
                sum + Base::Step(step) * factor
            }
        };
        self.terms.iter().fold(self.constant.to_m31_array().map(Base::Known), |sums, (&step, weight)| {
            array::from_fn(|k| add_term(sums[k], step, weight.to_m31_array()[k]))
        })
    }

    fn scaled(mut self, factor: QM31) -> Self {
        if factor.is_zero() {
            return Self::zero();
        }
        self.terms.values_mut().for_each(|weight| *weight *= factor);
        self.constant *= factor;
        self
    }

    /// The product, term by term, where that takes no more steps than one by coordinates.
    fn times_term(&self, other: &Self) -> Option<Self> {
        let (&step, &factor) = other.terms.first_key_value()?;
        (self.terms.len() <= 4 && other.terms.len() == 1 && other.constant.is_zero()).then(|| {
            let value = Base::Step(step);
            let products = self.terms.iter().map(|(&own, &weight)| Base::Step(own) * value * weight);
            products.fold(value * self.constant, Add::add).scaled(factor)
        })
    }
}

impl Add for Secure {
    type Output = Self;
    fn add(mut self, other: Self) -> Self {
        for (step, weight) in other.terms {
            let sum = self.terms.remove(&step).map_or(weight, |own| own + weight);
            if !sum.is_zero() {
                self.terms.insert(step, sum);
            }
        }
        self.constant += other.constant;
        if self.terms.len() > MOST_TERMS {
            return Self::from_coordinates(self.coordinates());
        }
        self
    }
}

impl Sub for Secure {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self.add(other.scaled(-QM31::one()))
    }
}

impl Mul for Secure {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        if other.terms.is_empty() {
            return self.scaled(other.constant);
        }
        if self.terms.is_empty() {
            return other.scaled(self.constant);
        }
        let by_terms = self.times_term(&other).or_else(|| other.times_term(&self));
        by_terms.unwrap_or_else(|| Self::from_coordinates(product(self.coordinates(), other.coordinates())))
    }
}

/// (a + bu)(c + du) = ac + (2 + i) bd + (ad + bc) u, over CM31.
fn product(left: [Base; 4], right: [Base; 4]) -> [Base; 4] {
    let times = |x: &[Base], y: &[Base]| [x[0] * y[0] - x[1] * y[1], x[0] * y[1] + x[1] * y[0]];
    let ((a, b), (c, d)) = (left.split_at(2), right.split_at(2));
    let (ac, bd, ad, bc) = (times(a, c), times(b, d), times(a, d), times(b, c));
    [bd[0] + bd[0] - bd[1] + ac[0], bd[1] + bd[1] + bd[0] + ac[1], ad[0] + bc[0], ad[1] + bc[1]]
}

impl From<M31> for Base {
    fn from(value: M31) -> Self {
        Self::Known(value)
    }
}

impl From<Base> for Secure {
    fn from(value: Base) -> Self {
        match value {
            Base::Known(value) => value.into(),
            Base::Step(step) => Self { terms: [(step, QM31::one())].into(), constant: QM31::zero() },
        }
    }
}

impl From<M31> for Secure {
    fn from(value: M31) -> Self {
        QM31::from(value).into()
    }
}

impl From<QM31> for Secure {
    fn from(value: QM31) -> Self {
        Self { terms: BTreeMap::new(), constant: value }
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
                *self = mem::replace(self, Self::zero()) + other;
            }
        }
        impl MulAssign for $type {
            fn mul_assign(&mut self, other: Self) {
                *self = mem::replace(self, Self::zero()) * other;
            }
        }
    };
}
ring!(Base, |value: &Base| *value == Base::zero());
ring!(Secure, |value: &Secure| value.terms.is_empty() && value.constant.is_zero());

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
