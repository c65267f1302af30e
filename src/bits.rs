//! Sets of small naturals as bits.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetOp {
    Union,
    Intersection,
    Difference,
    Symmetric,
}

impl SetOp {
    #[inline]
    pub fn on_words(self, a: u64, b: u64) -> u64 {
        match self {
            SetOp::Union => a | b,
            SetOp::Intersection => a & b,
            SetOp::Difference => a & !b,
            SetOp::Symmetric => a ^ b,
        }
    }
}

/// 128 bits. Two words rather than a `u128`, whose alignment would make every value larger.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mask(pub [u64; 2]);

impl From<u128> for Mask {
    #[inline]
    fn from(bits: u128) -> Self {
        Mask([bits as u64, (bits >> 64) as u64])
    }
}

impl Mask {
    pub const EMPTY: Mask = Mask([0, 0]);

    #[inline]
    pub fn get(self) -> u128 {
        u128::from(self.0[0]) | u128::from(self.0[1]) << 64
    }

    #[inline]
    pub fn len(self) -> usize {
        self.get().count_ones() as usize
    }

    #[inline]
    pub fn contains(self, bit: usize) -> bool {
        bit < 128 && self.get() >> bit & 1 == 1
    }

    #[inline]
    pub fn with(self, bit: usize) -> Mask {
        (self.get() | 1 << bit).into()
    }

    #[inline]
    pub fn combine(self, op: SetOp, other: Mask) -> Mask {
        Mask([op.on_words(self.0[0], other.0[0]), op.on_words(self.0[1], other.0[1])])
    }

    #[inline]
    pub fn ones(self) -> impl Iterator<Item = usize> + Clone {
        let mut rest = self;
        std::iter::from_fn(move || {
            let bits = rest.get();
            rest = (bits & bits.wrapping_sub(1)).into();
            (bits != 0).then(|| bits.trailing_zeros() as usize)
        })
    }
}
