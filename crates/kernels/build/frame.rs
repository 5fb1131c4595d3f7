//! The stack frame of a product, which its subroutines share.

use crate::asm::Words;
use crate::fused;

// Where the row loop ends, and the arguments. The words between them are those that `fused` reads
// most, which there have one-byte offsets.
pub const END: &str = "qword ptr [rsp]";
pub const SECOND: &str = "qword ptr [rsp+120]";
pub const OUT: &str = "qword ptr [rsp+128]";
pub const A: &str = "qword ptr [rsp+136]";
pub const B: &str = "qword ptr [rsp+144]";
pub const REDUCER: &str = "qword ptr [rsp+152]";
pub const FIRST: &str = "qword ptr [rsp+160]";

/// As `scalar::Headroom`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Room {
    Lazy,
    Three,
    Two,
    One,
    Deep,
}

impl Room {
    pub fn is_lazy(self) -> bool {
        matches!(self, Self::Lazy | Self::Deep)
    }
}

/// The rest of the frame. At 32 limbs it is under a page, so it needs no probe.
#[derive(Clone, Copy)]
pub struct Frame {
    pub room: Room,
    /// Whether the zero words may be those of p - 1, so that a product starts from `flip`.
    pub flips: bool,
    /// For `fused`: a zero in the place of `END`, the address of the multiplier, and -1/p mod 2^64.
    pub zero: Words,
    pub multiplier: Words,
    pub factor: Words,
    /// A copy of `Reducer::flip`.
    pub flip: Words,
    pub operands: [Words; 2],
    /// Two blocks of 3n words: a product's low half, room for the reduction to run on into, and
    /// the product's high half. `fused` keeps the modulus in the second.
    pub shared: Words,
    pub block: Words,
    /// Inside the second block, and free between products: the top words that `fused` sets aside or
    /// a reduced sum's spare words, and the shifted words of a square.
    pub aside: Words,
    pub shifted: Words,
    pub bytes: usize,
    pub limbs: usize,
}

impl Frame {
    pub fn new(n: usize) -> Self {
        Self::at(n, 0)
    }

    /// The same frame from inside a subroutine, where the return address shifts it.
    pub fn after_call(&self) -> Self {
        Self::at(self.limbs, 1)
    }

    fn at(n: usize, start: usize) -> Self {
        let word = |index: usize| Words("rsp", start + index);
        let at = |multiple: usize| word(22 + multiple * n);
        Self {
            room: Room::Lazy,
            flips: true,
            zero: word(0),
            multiplier: word(2),
            factor: word(21),
            flip: word(1),
            operands: [if n <= fused::MAX_LIMBS { word(3) } else { at(0) }, at(1)],
            shared: at(2),
            block: at(5),
            aside: at(6),
            shifted: at(7),
            bytes: 8 * at(8).1,
            limbs: n,
        }
    }
}
