//! The setters that queries share. Each macro takes the path from `self` to the `QueryOptions`.

/// `backend` and `threads`.
macro_rules! run_setters {
    ($($options:tt).+) => {
        /// Sets the back end. The default is the scene's or, with no scene, the best that this CPU has.
        pub fn backend(mut self, backend: $crate::Backend) -> Self {
            self.$($options).+.set_backend(backend);
            self
        }

        /// Sets the number of threads. Zero, the default, means the current rayon pool, and one means
        /// the calling thread.
        pub fn threads(mut self, threads: usize) -> Self {
            self.$($options).+.threads = threads;
            self
        }
    };
}
pub(crate) use run_setters;

/// `masks` and `ignore_each`, for a query whose inputs are called `$input`.
macro_rules! filter_setters {
    ($lifetime:lifetime, $input:literal, $($options:tt).+) => {
        #[doc = concat!("Gives each ", $input, " a [mask](crate::Filter::mask).")]
        /// If their numbers differ, the query returns an error.
        pub fn masks(mut self, masks: &$lifetime [u32]) -> Self {
            self.$($options).+.filters = self.$($options).+.filters.with_masks(masks);
            self
        }

        #[doc = concat!("Gives each ", $input, " a group to [ignore](crate::Filter::ignore).")]
        pub fn ignore_each(mut self, groups: &$lifetime [u32]) -> Self {
            self.$($options).+.filters = self.$($options).+.filters.with_ignored(groups);
            self
        }
    };
}
pub(crate) use filter_setters;

/// `with_options`, by which one query hands all its options to another.
macro_rules! options_setter {
    ($lifetime:lifetime, $($options:tt).+) => {
        pub(crate) fn with_options(
            mut self,
            options: lanecast_bvh::options::QueryOptions<$lifetime>,
        ) -> Self {
            self.$($options).+ = options;
            self
        }
    };
}
pub(crate) use options_setter;
