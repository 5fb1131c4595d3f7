//! An engine for tests that counts the Fp operations which another really performs.

use std::sync::{Arc, Mutex};

use isowalk_kernels::{Backend, Engine, Ring, Shape, Slot, Unreduced, montgomery};
use num_bigint::BigUint;

use super::extension::Adaptor;
use super::{Extension, Field, Inner, Quadratic, Representation};

/// In the notation of Nanjo and others (2020), with reductions apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub products: u32,
    pub squares: u32,
    pub sums: u32,
    pub shifts: u32,
    pub reductions: u32,
}

pub struct Counting {
    pub inner: Box<dyn Engine>,
    pub counts: Arc<Mutex<Counts>>,
}

/// Fp\[i\] over a counting engine. Inversions and square roots run in another Fp, and are not counted.
pub struct Counter {
    pub field: Field,
    counts: Arc<Mutex<Counts>>,
}

impl Counter {
    pub fn new(p: &BigUint) -> Self {
        let (counts, extension) = (Arc::<Mutex<Counts>>::default(), Extension::COMPLEX);
        let inner = montgomery(p, Ring::Fp, Backend::Portable).unwrap();
        let engine = Adaptor::new(Box::new(Counting { inner, counts: counts.clone() }), extension);
        let (base, modulus) = (Field::fp(p, None).unwrap(), extension.modulus());
        let quadratic =
            Some(Quadratic { base, modulus, extension: Some(extension), isomorphism: None });
        let inner = Inner::new(
            p,
            Representation::Montgomery,
            Backend::Portable,
            Box::new(engine),
            quadratic,
        );
        Self { field: Field(inner.into()), counts }
    }

    /// The products and squares in Fp2. They take three and two products in Fp, and two reductions.
    pub fn count<R>(&self, work: impl FnOnce() -> R) -> [u32; 2] {
        *self.counts.lock().unwrap() = Counts::default();
        work();
        let Counts { products, reductions, .. } = *self.counts.lock().unwrap();
        [products - reductions, reductions / 2 + reductions - products]
    }
}

impl Counting {
    fn count(&self, tally: impl FnOnce(&mut Counts)) -> &dyn Engine {
        tally(&mut self.counts.lock().unwrap());
        &*self.inner
    }

    fn count_wide(&self, tally: impl FnOnce(&mut Counts)) -> &dyn Unreduced {
        self.count(tally).unreduced().unwrap()
    }
}

impl Engine for Counting {
    fn shape(&self) -> &Shape {
        self.inner.shape()
    }

    fn add(&self, memory: &mut [u64], out: usize, a: Slot, b: Slot) -> u32 {
        self.count(|c| c.sums += 1).add(memory, out, a, b)
    }

    fn sub(&self, memory: &mut [u64], out: usize, a: Slot, b: Slot) -> u32 {
        self.count(|c| c.sums += 1).sub(memory, out, a, b)
    }

    fn mul_many(&self, memory: &mut [u64], out: usize, factors: &[[Slot; 2]]) -> u32 {
        self.count(|c| c.reductions += factors.len() as u32);
        self.count(|c| c.products += factors.len() as u32).mul_many(memory, out, factors)
    }

    fn sqr_many(&self, memory: &mut [u64], out: usize, values: &[Slot]) -> u32 {
        self.count(|c| c.reductions += values.len() as u32);
        self.count(|c| c.squares += values.len() as u32).sqr_many(memory, out, values)
    }

    fn reduce(&self, memory: &mut [u64], out: usize, a: Slot) -> u32 {
        self.count(|c| c.sums += 1).reduce(memory, out, a)
    }

    fn import(&self, memory: &mut [u64], out: usize, limbs: &[u64]) -> u32 {
        self.inner.import(memory, out, limbs)
    }

    fn export(&self, memory: &mut [u64], free: usize, a: Slot, limbs: &mut [u64]) {
        self.inner.export(memory, free, a, limbs);
    }

    fn unreduced(&self) -> Option<&dyn Unreduced> {
        self.inner.unreduced().map(|_| self as _)
    }
}

impl Unreduced for Counting {
    fn wide_words(&self) -> usize {
        self.count_wide(|_| ()).wide_words()
    }

    fn max_bound(&self) -> u32 {
        self.count_wide(|_| ()).max_bound()
    }

    fn multiply(&self, memory: &mut [u64], out: usize, a: Slot, b: Slot) {
        self.count_wide(|c| c.products += 1).multiply(memory, out, a, b);
    }

    fn square(&self, memory: &mut [u64], out: usize, a: Slot) {
        self.count_wide(|c| c.squares += 1).square(memory, out, a);
    }

    fn divide(&self, memory: &mut [u64], out: usize, wide: usize) -> u32 {
        self.count_wide(|c| c.reductions += 1).divide(memory, out, wide)
    }

    fn combine(&self, out: &mut [u64], a: &[u64], b: &[u64], subtract: bool) {
        self.count_wide(|c| c.sums += 1).combine(out, a, b, subtract);
    }

    fn shift(&self, out: &mut [u64], a: &[u64], bits: i32) {
        self.count_wide(|c| c.shifts += 1).shift(out, a, bits);
    }
}
