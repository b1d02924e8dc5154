use crate::{Error, ErrorKind, Pose};
use lanecast_core::error;
use lanecast_dispatch::float_mode;
use lanecast_scalar::affine::Affine;

/// An invertible affine map, which places an object in a scene. It may mirror, stretch and shear.
///
/// ```
/// let mirrored = [[-1.0, 0.0, 0.0, 0.0], [0.0, 2.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [5.0, 0.0, 0.0, 1.0]];
/// assert_eq!(lanecast::Transform::from_matrix(mirrored)?.matrix(), mirrored);
/// # Ok::<(), lanecast::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform(pub(crate) [[f32; 3]; 4]);

impl Transform {
    /// The map that changes nothing.
    pub const IDENTITY: Self = Self(Affine::IDENTITY.columns);

    /// From the four columns of a matrix, of which the last is the translation. That is what glam's
    /// `to_cols_array_2d` and nalgebra's `into` produce.
    ///
    /// # Errors
    /// A number that is not finite, a bottom row other than `0, 0, 0, 1` to within what inverting a
    /// matrix leaves there, or a singular matrix.
    pub fn from_matrix(columns: impl Into<[[f32; 4]; 4]>) -> Result<Self, Error> {
        float_mode::in_default_briefly(|| Self::checked(columns.into()))
    }

    /// The same, for a matrix that must first be rounded. This needs the default floating-point mode.
    #[inline(always)]
    pub(crate) fn rounded(columns: &[[f64; 4]; 4]) -> Result<Self, Error> {
        let mut rounded = [[0.0; 4]; 4];
        for (to, &from) in rounded.as_flattened_mut().iter_mut().zip(columns.as_flattened()) {
            *to = from as f32;
        }
        Self::checked(rounded)
    }

    #[inline(always)]
    fn checked(columns @ [x, y, z, w]: [[f32; 4]; 4]) -> Result<Self, Error> {
        check_affine(columns)?;
        let top = |[x, y, z, _]: [f32; 4]| [x, y, z];
        let columns = [top(x), top(y), top(z), top(w)];
        if Affine::is_invertible(&columns) { Ok(Self(columns)) } else { Err(refuse("is singular")) }
    }

    /// The four columns.
    pub fn matrix(&self) -> [[f32; 4]; 4] {
        std::array::from_fn(|i| {
            let [x, y, z] = self.0[i];
            [x, y, z, f32::from(i == 3)]
        })
    }

    /// With its inverse; none for the identity.
    pub(crate) fn map(&self) -> Option<Affine> {
        float_mode::in_default_briefly(|| lanecast_bvh::scene::map(self.0))
    }
}

fn refuse(flaw: &str) -> Error {
    error(ErrorKind::InvalidGeometry, format!("the transform {flaw}"))
}

/// Refuses a matrix that is not finite and affine. It may be singular.
#[inline]
pub(crate) fn check_affine(columns: [[f32; 4]; 4]) -> Result<(), Error> {
    // A loop with no early exit runs in lanes.
    let is_finite = columns.as_flattened().iter().fold(true, |all, x| all & x.is_finite());
    if is_finite && is_affine(columns) { Ok(()) } else { Err(not_affine(columns)) }
}

#[cold]
fn not_affine(columns: [[f32; 4]; 4]) -> Error {
    if let Some(x) = columns.as_flattened().iter().find(|x| !x.is_finite()) {
        return refuse(&format!("holds {x}; every number must be finite"));
    }
    let bottom = columns.map(|column| column[3]);
    refuse(&format!("has the bottom row {bottom:?}, not 0, 0, 0, 1; is it transposed?"))
}

/// Inverting an affine matrix as a full one rounds its bottom row. A transposed one has its
/// translation there, and none in the last column.
#[inline]
fn is_affine(columns: [[f32; 4]; 4]) -> bool {
    const ROUNDING: f32 = 1e-5;
    let [x, y, z, w] = columns.map(|column| column[3]);
    let most = if columns[3][..3] == [0.0; 3] { 0.0 } else { ROUNDING };
    (w - 1.0).abs() <= ROUNDING && [x, y, z].iter().all(|x| x.abs() <= most)
}

impl From<Pose> for Transform {
    #[inline]
    fn from(Pose { position, axes: [x, y, z] }: Pose) -> Self {
        // A rotation is never singular.
        Self([x, y, z, position])
    }
}
