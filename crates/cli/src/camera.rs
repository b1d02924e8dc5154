//! The CAMERA arguments, and framing a scene where they give no position.

use glam::{DVec3, Vec3};
use lanecast::{Aabb, Camera, Origin, Pose};

use crate::exit::Usage;

/// The field of view, in degrees, for a camera that the user places.
const PLACED_FOV: f32 = 60.0;
/// A longer lens distorts a framed object less.
const FRAMING_FOV: f32 = 35.0;
/// The longest side of a picture, in pixels.
const MAX_SIDE: u32 = 16_384;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Camera")]
pub struct CameraOptions {
    /// Where the camera is
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true,
          requires = "target")]
    eye: Option<DVec3>,
    /// What it looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true,
          requires = "eye")]
    target: Option<DVec3>,
    /// The direction that is up [default: 0,1,0]
    #[arg(long, value_name = "X,Y,Z", value_parser = direction, allow_hyphen_values = true)]
    up: Option<Vec3>,
    /// The vertical field of view [default: 60 with --eye]
    #[arg(long, value_name = "DEGREES", value_parser = degrees, allow_negative_numbers = true)]
    fov: Option<f32>,
}

/// Where a picture is taken from.
#[derive(Clone, Copy, Debug)]
pub struct CameraSpec {
    /// The camera's position.
    pub eye: [f32; 3],
    /// The point at the centre of the picture.
    pub target: [f32; 3],
    /// The direction that is up.
    pub up: [f32; 3],
    /// The vertical field of view in degrees.
    pub fov: f32,
}

impl CameraSpec {
    /// The camera for a picture of `[width, height]` pixels.
    pub fn camera(&self, size: [u32; 2]) -> Result<Camera, lanecast::Error> {
        Camera::pinhole(Pose::look_at(self.eye, self.target, self.up)?, self.fov, size)
    }
}

impl CameraOptions {
    /// The defaults, but for the direction that is up.
    pub fn with_up(up: Option<Vec3>) -> Self {
        Self { up, ..Self::default() }
    }

    /// The position that `--eye` gives, in the user's frame.
    pub fn eye(&self) -> Option<[f64; 3]> {
        self.eye.map(DVec3::into)
    }

    /// The point that `--target` gives, likewise.
    pub fn target(&self) -> Option<[f64; 3]> {
        self.target.map(DVec3::into)
    }

    /// An origin for checking the view before the scene is known.
    pub fn own_origin(&self) -> Origin {
        Origin::for_points(self.eye)
    }

    /// The view that `--eye` and `--target` give in the scene's frame, if they are there.
    pub fn placed(&self, origin: Origin) -> Result<Option<CameraSpec>, Usage> {
        let Some((eye, target)) = self.eye.zip(self.target) else { return Ok(None) };
        let [eye, target] = [eye, target].map(|point| Vec3::from(origin.to_scene(point)));
        let usual = Pose::default_up(eye.as_dvec3(), target.as_dvec3()).map(|x| x as f32);
        let up = self.up.unwrap_or(usual.into());
        let fov = self.fov.unwrap_or(PLACED_FOV);
        let view = CameraSpec { eye: eye.into(), target: target.into(), up: up.into(), fov };
        view.camera([1, 1]).map_err(|error| Usage(error.to_string()))?;
        Ok(Some(view))
    }

    /// `view` with `--up` and `--fov` applied.
    pub fn adjust(&self, view: CameraSpec) -> CameraSpec {
        CameraSpec {
            up: self.up.map_or(view.up, Vec3::into),
            fov: self.fov.unwrap_or(view.fov),
            ..view
        }
    }

    /// A view from the front, right and above that just holds `bounds`.
    pub fn frame(&self, bounds: Option<Aabb>, [width, height]: [u32; 2]) -> CameraSpec {
        const MARGIN: f64 = 1.04;
        let bounds = bounds.map_or([[-1.0; 3], [1.0; 3]], |bounds| [bounds.min, bounds.max]);
        let [min, max] = bounds.map(|corner| Vec3::from(corner).as_dvec3());
        let (center, half) = ((min + max) / 2.0, (max - min) / 2.0);

        let up = self.up.unwrap_or(Vec3::Y).as_dvec3().normalize();
        let front = if up.z.abs() > 0.9 { DVec3::NEG_Y } else { DVec3::Z };
        let front = front.reject_from(up).normalize();
        let back = (front + 0.45 * up.cross(front) + 0.45 * up).normalize();
        let right = up.cross(back).normalize();
        let above = back.cross(right);

        let fov = self.fov.unwrap_or(FRAMING_FOV);
        let slope_y = libm::tan(f64::from(fov).to_radians() / 2.0) / MARGIN;
        let slope_x = slope_y * f64::from(width) / f64::from(height);
        // The box is inside a side of the view if its farthest corner along that normal is.
        let needed = |axis: DVec3, slope: f64| {
            let reach = |sign: f64| half.dot((back + sign * axis / slope).abs());
            reach(1.0).max(reach(-1.0))
        };
        let distance = needed(right, slope_x).max(needed(above, slope_y));
        // Even for a single point, the eye and the target must differ as `f32`.
        let distance = distance.max(center.abs().max_element() * 1e-5);
        let eye = center + back * if distance > 0.0 { distance } else { 1.0 };
        let [eye, target, up] = [eye, center, up].map(|v| v.as_vec3().to_array());
        CameraSpec { eye, target, up, fov }
    }
}

/// Parses an `f64` that casts to the `f32` nearest to the text. Rounding to `f64` and then to `f32`
/// can give that number's neighbour.
fn finite(text: &str) -> Option<f64> {
    let (wide, nearest): (f64, f32) = (text.trim().parse().ok()?, text.trim().parse().ok()?);
    let candidates = [wide, wide.next_up(), wide.next_down()];
    candidates.into_iter().find(|&x| x as f32 == nearest && nearest.is_finite())
}

fn point(text: &str) -> Result<DVec3, &'static str> {
    match text.split(',').map(finite).collect::<Vec<_>>()[..] {
        [Some(x), Some(y), Some(z)] => Ok(DVec3::new(x, y, z)),
        _ => Err("expected three finite numbers, such as 0,-1.5,2"),
    }
}

pub fn direction(text: &str) -> Result<Vec3, &'static str> {
    Some(point(text)?.as_vec3()).filter(|&v| v != Vec3::ZERO).ok_or("a direction cannot be zero")
}

fn degrees(text: &str) -> Result<f32, &'static str> {
    let angle = text.parse().ok().filter(|&angle| angle > 0.0 && angle < 180.0);
    angle.ok_or("expected an angle above 0 and below 180")
}

pub fn image_size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    text.split_once(['x', 'X'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]))
        .ok_or_else(|| format!("expected two sides from 1 to {MAX_SIDE}, such as 1280x720"))
}
