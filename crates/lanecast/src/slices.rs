/// Lets a borrowed slice, vector or array of `$row` convert to `$type`, which wraps `$variant`.
macro_rules! from_slices {
    ($type:ident, $row:ty, $variant:path) => {
        impl<'a> From<&'a [$row]> for $type<'a> {
            fn from(rows: &'a [$row]) -> Self {
                Self($variant(bytemuck::cast_slice(rows)))
            }
        }

        impl<'a> From<&'a Vec<$row>> for $type<'a> {
            fn from(rows: &'a Vec<$row>) -> Self {
                rows.as_slice().into()
            }
        }

        impl<'a, const N: usize> From<&'a [$row; N]> for $type<'a> {
            fn from(rows: &'a [$row; N]) -> Self {
                rows.as_slice().into()
            }
        }
    };
}
