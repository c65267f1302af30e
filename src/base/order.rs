//! Compares values by their meaning, whatever form they are stored in.

/// Implements `PartialOrd`, `PartialEq` and `Eq` from the type's `Ord`.
macro_rules! equal_by_order {
    ($name:ty) => {
        impl PartialOrd for $name {
            fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
                Some(self.cmp(other))
            }
        }

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                self.cmp(other).is_eq()
            }
        }

        impl Eq for $name {}
    };
}

pub(crate) use equal_by_order;
