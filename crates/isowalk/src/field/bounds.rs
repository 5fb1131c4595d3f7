//! The one rule for bringing two operands within an engine's limit.

use isowalk_kernels::Slot;

/// Reduces the larger operand until their bounds `fit`. Two of `Shape::reduced` always do.
#[inline(always)]
pub fn reduce_until(
    operands: &mut [Slot; 2],
    fit: impl Fn(u32, u32) -> bool,
    mut reduce: impl FnMut(Slot) -> Slot,
) {
    while !fit(operands[0].bound(), operands[1].bound()) {
        let larger = operands[usize::from(operands[1].bound() > operands[0].bound())];
        let reduced = reduce(larger);
        for operand in operands.iter_mut().filter(|slot| slot.offset() == larger.offset()) {
            *operand = reduced;
        }
    }
}
