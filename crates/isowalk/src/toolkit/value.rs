//! Handles with operators, so that formulas on public values read as they are printed.

use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::error::ensure;
use crate::field::{Fe, Workspace};
use crate::{Element, Result};

#[derive(Clone, Copy)]
pub struct Value<'w> {
    w: &'w Workspace<'w>,
    handle: Fe,
}

/// Fails unless every element belongs to the workspace's field.
pub fn load<'w, const K: usize>(
    w: &'w Workspace,
    elements: [&Element; K],
) -> Result<[Value<'w>; K]> {
    for element in elements {
        let (mine, theirs) = (w.field(), element.field());
        ensure!(mine == theirs, Unsupported, "cannot combine elements of {mine:?} and {theirs:?}");
    }
    Ok(elements.map(|element| Value { w, handle: w.load(element) }))
}

impl Value<'_> {
    fn with(self, handle: Fe) -> Self {
        Self { handle, ..self }
    }

    /// An integer in the same field.
    pub fn small(self, value: u32) -> Self {
        self.with(self.w.small(value))
    }

    pub fn save(self) -> Element {
        self.w.save(self.handle)
    }

    pub fn is_zero_vartime(self) -> bool {
        self.w.is_zero_vartime(self.handle)
    }

    pub fn sqrt_vartime(self) -> Option<Self> {
        let (root, exists) = self.w.sqrt(self.handle);
        self.w.holds_vartime(exists).then(|| self.with(root))
    }
}

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl $name for Value<'_> {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                self.with(self.w.$method(self.handle, other.handle))
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul);

/// Zero if the divisor is.
impl Div for Value<'_> {
    type Output = Self;
    fn div(self, other: Self) -> Self {
        self.with(self.w.mul(self.handle, self.w.invert(other.handle)))
    }
}

impl Neg for Value<'_> {
    type Output = Self;
    fn neg(self) -> Self {
        self.with(self.w.neg(self.handle))
    }
}
