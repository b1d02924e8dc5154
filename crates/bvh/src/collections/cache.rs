//! A lazy value whose type only a later crate knows.
//!
//! It lets a query keep its own data in a geometry or a scene.

use lanecast_core::Error;
use std::any::{Any, TypeId};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Mutex, OnceLock, PoisonError};

/// The bounds that keep the owner of a cache as thread-safe and unwind-safe as its other fields are.
pub trait Cacheable: Any + Send + Sync + UnwindSafe + RefUnwindSafe {}

impl<T: Any + Send + Sync + UnwindSafe + RefUnwindSafe> Cacheable for T {}

/// A [`Lazy`](super::lazy::Lazy) of any one type.
#[derive(Default)]
pub struct Cache {
    /// With its type, since `Any::downcast_ref` would cost hot loops a virtual call.
    value: OnceLock<(TypeId, Box<dyn Cacheable>)>,
    /// One thread makes the value while the others wait.
    making: Mutex<()>,
}

impl Cache {
    /// The value, if it has been made. Panics if it was made with another type.
    #[inline(always)]
    pub fn get<T: Cacheable>(&self) -> Option<&T> {
        let (type_id, value) = self.value.get()?;
        assert!(*type_id == TypeId::of::<T>(), "a cache holds one type");
        // SAFETY: `make` stores each value with its own type's id, and that is `T`'s.
        Some(unsafe { &*std::ptr::from_ref::<dyn Cacheable>(&**value).cast::<T>() })
    }

    /// A failure is not kept. `make` must not wait for the pool, whose threads may be waiting for it.
    #[inline]
    pub fn get_or_make<T: Cacheable>(
        &self,
        make: impl FnOnce() -> Result<T, Error>,
    ) -> Result<&T, Error> {
        self.get().map_or_else(|| self.make(make), Ok)
    }

    #[cold]
    fn make<T: Cacheable>(&self, make: impl FnOnce() -> Result<T, Error>) -> Result<&T, Error> {
        let _alone = self.making.lock().unwrap_or_else(PoisonError::into_inner);
        if self.value.get().is_none() {
            let value = Box::new(make()?);
            self.value.get_or_init(|| (TypeId::of::<T>(), value));
        }
        Ok(self.get().expect("the value is set under the lock"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use lanecast_core::{ErrorKind, error};

    #[test]
    fn the_first_success_is_kept() {
        let cache = Cache::default();
        assert!(cache.get_or_make::<u64>(|| Err(error(ErrorKind::LimitExceeded, "full"))).is_err());
        assert_eq!(cache.get::<u64>(), None);
        assert_eq!(cache.get_or_make(|| Ok(7u64)), Ok(&7));
        assert_eq!(cache.get_or_make(|| Ok(8u64)), Ok(&7));
    }

    #[test]
    #[should_panic = "one type"]
    fn another_type_is_refused() {
        let cache = Cache::default();
        cache.get_or_make(|| Ok(7u8)).unwrap();
        cache.get::<u64>();
    }
}
