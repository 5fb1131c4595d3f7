//! A batch engine for tests: several instances of another engine side by side. It shows that the
//! formulas follow per-instance masks and never branch on a value.

use isowalk_kernels::{Backend, Engine, Mask, Ring, Shape, Slot, montgomery};
use num_bigint::BigUint;

use super::{Extension, Field, Inner, Quadratic, Representation};

struct Lockstep {
    inner: Box<dyn Engine>,
    shape: Shape,
}

pub fn fp2(p: &BigUint, instances: usize) -> Field {
    let field = |ring, quadratic| {
        let inner = montgomery(p, ring, Backend::Portable).unwrap();
        let shape = Shape { words: instances * inner.shape().words, instances, ..*inner.shape() };
        let engine = Box::new(Lockstep { inner, shape });
        Field(
            Inner::new(p, Representation::Montgomery, Backend::Portable, engine, quadratic).into(),
        )
    };
    let (base, extension) = (field(Ring::Fp, None), Extension::COMPLEX);
    let (modulus, extension) = (extension.modulus(), Some(extension));
    field(Ring::Complex, Some(Quadratic { base, modulus, extension, isomorphism: None }))
}

impl Lockstep {
    /// Calls `operation` for each instance, with its output offset and its part of each operand.
    fn each<const K: usize>(
        &self,
        out: usize,
        operands: [Slot; K],
        mut operation: impl FnMut(usize, usize, [Slot; K]) -> u32,
    ) -> u32 {
        let bounds = (0..self.shape.instances).map(|i| {
            let shift = i * self.inner.shape().words;
            operation(i, out + shift, operands.map(|a| Slot::new(a.offset() + shift, a.bound())))
        });
        bounds.max().unwrap()
    }
}

impl Engine for Lockstep {
    fn shape(&self) -> &Shape {
        &self.shape
    }

    fn add(&self, memory: &mut [u64], out: usize, a: Slot, b: Slot) -> u32 {
        self.each(out, [a, b], |_, out, [a, b]| self.inner.add(memory, out, a, b))
    }

    fn sub(&self, memory: &mut [u64], out: usize, a: Slot, b: Slot) -> u32 {
        self.each(out, [a, b], |_, out, [a, b]| self.inner.sub(memory, out, a, b))
    }

    fn mul_many(&self, memory: &mut [u64], out: usize, factors: &[[Slot; 2]]) -> u32 {
        let products = factors.iter().zip((out..).step_by(self.shape.words));
        let mut mul = |out, pair| {
            self.each(out, pair, |_, out, pair| self.inner.mul_many(memory, out, &[pair]))
        };
        products.map(|(&pair, out)| mul(out, pair)).max().unwrap()
    }

    fn sqr_many(&self, memory: &mut [u64], out: usize, values: &[Slot]) -> u32 {
        self.mul_many(memory, out, &values.iter().map(|&a| [a, a]).collect::<Vec<_>>())
    }

    fn reduce(&self, memory: &mut [u64], out: usize, a: Slot) -> u32 {
        self.each(out, [a], |_, out, [a]| self.inner.reduce(memory, out, a))
    }

    fn cswap(&self, a: &mut [u64], b: &mut [u64], mask: Mask) {
        let words = self.inner.shape().words;
        for (i, (a, b)) in a.chunks_mut(words).zip(b.chunks_mut(words)).enumerate() {
            self.inner.cswap(a, b, Mask::from_bits(mask.word(i) as u32));
        }
    }

    fn import(&self, memory: &mut [u64], out: usize, limbs: &[u64]) -> u32 {
        let count = limbs.len() / self.shape.instances;
        self.each(out, [], |i, out, []| {
            self.inner.import(memory, out, &limbs[i * count..][..count])
        })
    }

    fn export(&self, memory: &mut [u64], free: usize, a: Slot, limbs: &mut [u64]) {
        let count = limbs.len() / self.shape.instances;
        self.each(free, [a], |i, _, [a]| {
            self.inner.export(memory, free, a, &mut limbs[i * count..][..count]);
            0
        });
    }
}
