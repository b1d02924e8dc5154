//! What all of a world's queries share: their options, and running them a block at a time.

use super::routes::Routes;
use super::rows::{Selection, check_count, refuse};
use crate::{Backend, Error, Filter, Origin, Scene};
use lanecast_bvh::options::QueryOptions;
use lanecast_core::memory;
use lanecast_dispatch::{float_mode::in_default, interrupt};
use std::borrow::Cow;

/// A query of a [`World`](super::World), waiting for its options and for somewhere to put its results.
///
/// It holds snapshots, so the world is free to change meanwhile.
#[derive(Clone, Debug)]
#[must_use = "a query does nothing until its results are asked for"]
pub struct Query<'a, Q> {
    pub(super) routes: Result<Routes, Error>,
    pub(super) count: usize,
    pub(super) options: Options<'a>,
    pub(super) question: Q,
    /// Origins other than those of its scenes are added to its results.
    pub(super) has_own_origins: bool,
}

/// The options that every query of a [`World`](super::World) takes.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Options<'a> {
    /// Which objects and faces all the inputs see.
    pub filter: Filter,
    /// A mask for each input.
    pub masks: Option<&'a [u32]>,
    /// A group to ignore for each input.
    pub ignore_each: Option<&'a [u32]>,
    /// How many threads work. Zero means the current rayon pool.
    pub threads: usize,
    /// [`Backend::Auto`] means the world's.
    pub backend: Backend,
}

impl Options<'_> {
    /// The back end and threads, for a query on one of the world's scenes, with that scene's filters.
    pub(super) fn on<'s>(&self, scene: &'s Scene) -> QueryOptions<'s> {
        let mut options = scene.options();
        options.threads = self.threads;
        if self.backend != Backend::Auto {
            options.set_backend(self.backend);
        }
        options
    }

    /// Refuses what culling does not take.
    pub(super) fn check_one_filter(&self) -> Result<(), Error> {
        match self.masks.or(self.ignore_each) {
            Some(_) => {
                refuse("culling takes one filter, and no masks or groups for each input".into())
            }
            None => Ok(()),
        }
    }

    /// [`Query::for_each_block`], compiled once for all queries.
    fn for_each_block(
        &self,
        routes: &Routes,
        count: usize,
        length: usize,
        work: &mut dyn FnMut(Block<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let Options { filter, masks, ignore_each, .. } = *self;
        for (name, values) in [("masks", masks), ("groups to ignore", ignore_each)] {
            values.map_or(Ok(()), |all| check_count(all.len(), name, count, "inputs"))?;
        }
        let mut run = |scene: &Scene, rows: Selection<'_>| {
            interrupt::check()?;
            let scene = &scene.filtered(filter);
            work(Block {
                scene,
                origin: scene.origin(),
                masks: masks.map(|all| rows.of(all)).transpose()?,
                ignored: ignore_each.map(|all| rows.of(all)).transpose()?,
                rows,
                common: self.on(scene),
            })
        };
        in_default(|| match routes {
            Routes::One(scene) => (0..count.max(1)).step_by(length).try_for_each(|start| {
                run(scene, Selection::Range(start..count.min(start.saturating_add(length))))
            }),
            Routes::Several(all) => all.iter().try_for_each(|(scene, rows)| {
                rows.chunks(length).try_for_each(|rows| run(scene, Selection::Listed(rows)))
            }),
        })
    }
}

/// Some inputs that go to one scene.
pub(super) struct Block<'b> {
    pub scene: &'b Scene,
    pub origin: Origin,
    pub rows: Selection<'b>,
    pub masks: Option<Cow<'b, [u32]>>,
    pub ignored: Option<Cow<'b, [u32]>>,
    /// The options that all its inputs share.
    pub common: QueryOptions<'b>,
}

impl Block<'_> {
    /// The options for the scene's query, with each input's mask and group.
    pub fn options(&self) -> QueryOptions<'_> {
        let mut options = self.common;
        if let Some(masks) = &self.masks {
            options.filters = options.filters.with_masks(masks);
        }
        if let Some(groups) = &self.ignored {
            options.filters = options.filters.with_ignored(groups);
        }
        options
    }
}

impl<'a, Q> Query<'a, Q> {
    pub(super) fn new(routes: Result<Routes, Error>, count: usize, question: Q) -> Self {
        Self { routes, count, options: Options::default(), question, has_own_origins: false }
    }

    /// Replaces all the options that every query takes.
    pub fn options(self, options: Options<'a>) -> Self {
        Self { options, ..self }
    }

    /// Sets which objects and faces it sees.
    pub fn filter(mut self, filter: Filter) -> Self {
        self.options.filter = filter;
        self
    }

    /// Gives each input its own mask.
    pub fn masks(mut self, masks: &'a [u32]) -> Self {
        self.options.masks = Some(masks);
        self
    }

    /// Gives each input a group to ignore.
    pub fn ignore_each(mut self, groups: &'a [u32]) -> Self {
        self.options.ignore_each = Some(groups);
        self
    }

    /// Sets how many threads work. Zero, the default, means the current rayon pool.
    pub fn threads(mut self, threads: usize) -> Self {
        self.options.threads = threads;
        self
    }

    /// Sets the back end, in place of the world's.
    pub fn backend(mut self, backend: Backend) -> Self {
        self.options.backend = backend;
        self
    }

    /// Whether `f32` holds the positions in its results, as no origin is added to them.
    pub fn has_f32_results(&self) -> bool {
        !self.has_own_origins && self.routes.as_ref().is_ok_and(Routes::are_about_zero)
    }

    /// Runs `work` on blocks of up to `length` inputs, scene by scene. With no inputs there is still
    /// one, which checks the options.
    pub(super) fn for_each_block(
        &self,
        length: usize,
        mut work: impl FnMut(Block<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let routes = self.routes.as_ref().map_err(Error::clone)?;
        self.options.for_each_block(routes, self.count, length, &mut work)
    }

    /// Fills a table with `size` rows for each input. `work` appends a block's rows.
    pub(super) fn fill<T: Table>(
        &self,
        length: usize,
        size: usize,
        table: &mut T,
        mut work: impl FnMut(Block<'_>, &mut T) -> Result<(), Error>,
    ) -> Result<(), Error> {
        table.clear();
        let mut fill = || {
            self.routes.as_ref().map_err(Error::clone)?;
            table.reserve(self.count.saturating_mul(size))?;
            self.for_each_block(length, |block| work(block, table))?;
            self.order(size)?.map_or(Ok(()), |order| table.reorder(&order))
        };
        fill().inspect_err(|_| table.clear())
    }

    /// The same with `size` lists for each input. A list has the rows from its offset to the next.
    /// `work` appends a block's rows, and the length of each of its lists.
    pub(super) fn fill_lists<T: Table>(
        &self,
        length: usize,
        size: usize,
        offsets: &mut Vec<usize>,
        table: &mut T,
        mut work: impl FnMut(Block<'_>, &mut Vec<usize>, &mut T) -> Result<(), Error>,
    ) -> Result<(), Error> {
        offsets.clear();
        table.clear();
        let mut fill = || {
            memory::push(offsets, 0)?;
            self.for_each_block(length, |block| work(block, offsets, table))?;
            (1..offsets.len()).for_each(|i| offsets[i] += offsets[i - 1]);
            let Some(order) = self.order(size)? else { return Ok(()) };
            let lists = memory::collect(order.iter().map(|&i| offsets[i]..offsets[i + 1]))?;
            (0..lists.len()).for_each(|i| offsets[i + 1] = offsets[i] + lists[i].len());
            table.reorder(&memory::gather(lists.into_iter().flatten())?)
        };
        fill().inspect_err(|_| {
            offsets.clear();
            table.clear();
        })
    }

    /// The place of each result among those that were made, unless they were made in order.
    fn order(&self, size: usize) -> Result<Option<Vec<usize>>, Error> {
        let Ok(Routes::Several(all)) = &self.routes else { return Ok(None) };
        let mut order = memory::zeroed(self.count * size)?;
        let inputs = all.iter().flat_map(|(_, rows)| rows);
        for (place, result) in inputs.flat_map(|input| input * size..(input + 1) * size).enumerate()
        {
            order[result] = place;
        }
        Ok(Some(order))
    }
}

/// Columns of one length.
pub(super) trait Table {
    fn clear(&mut self);
    fn reserve(&mut self, rows: usize) -> Result<(), Error>;
    /// Row i becomes what row `order[i]` was.
    fn reorder(&mut self, order: &[usize]) -> Result<(), Error>;
}

impl<T: Copy> Table for Vec<T> {
    fn clear(&mut self) {
        Vec::clear(self);
    }

    fn reserve(&mut self, rows: usize) -> Result<(), Error> {
        memory::reserve_exact(self, rows)
    }

    fn reorder(&mut self, order: &[usize]) -> Result<(), Error> {
        *self = memory::collect(order.iter().map(|&row| self[row]))?;
        Ok(())
    }
}

/// Declares a struct of columns, and `append`, which adds a row for each of some results. Each column
/// says what it holds for a result, and for a miss.
macro_rules! table {
    (
        $(#[$doc:meta])*
        $name:ident from |$found:ident: $result:ty, $origin:ident| {
            $($(#[$column_doc:meta])* $column:ident: $type:ty = $value:expr, or $miss:expr;)*
        }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$column_doc])* pub $column: Vec<$type>,)*
        }

        impl $name {
            /// Empty columns.
            pub fn new() -> Self {
                Self::default()
            }

            fn append<'r>(
                &mut self,
                results: impl ExactSizeIterator<Item = Option<&'r $result>> + Clone,
                $origin: crate::Origin,
            ) -> Result<(), crate::Error> {
                $(lanecast_core::memory::extend(
                    &mut self.$column,
                    results.clone().map(|result| result.map_or($miss, |$found| $value)),
                )?;)*
                Ok(())
            }
        }

        impl super::query::Table for $name {
            fn clear(&mut self) {
                $(self.$column.clear();)*
            }

            fn reserve(&mut self, rows: usize) -> Result<(), crate::Error> {
                $(super::query::Table::reserve(&mut self.$column, rows)?;)*
                Ok(())
            }

            fn reorder(&mut self, order: &[usize]) -> Result<(), crate::Error> {
                $(super::query::Table::reorder(&mut self.$column, order)?;)*
                Ok(())
            }
        }
    };
}
pub(super) use table;
