//! What a file holds, gathered record by record.

use super::Fields;
use super::surface::{self, Triangle};
use crate::Result;
use crate::cloud::{Cloud, Extra, Request, UNLABELLED};
use crate::error::require;

#[derive(Default)]
pub struct Contents {
    pub format: String,
    pub rows: Vec<[f64; 3]>,
    /// Empty, or one for each row; and so are the extras.
    pub labels: Vec<u32>,
    pub extras: Vec<[f32; 3]>,
    /// Empty unless the surface was asked for.
    triangles: Vec<Triangle>,
    has_broken_label: bool,
}

impl Contents {
    pub fn new(format: impl Into<String>) -> Self {
        Self { format: format.into(), ..Self::default() }
    }

    /// Adds a row, whose numbers `value` looks up by the places of the fields.
    #[inline]
    pub fn push<P: Copy>(&mut self, fields: &Fields<P>, mut value: impl FnMut(P) -> Result<f64>) -> Result<()> {
        self.rows.push([value(fields.xyz[0])?, value(fields.xyz[1])?, value(fields.xyz[2])?]);
        if let Some(label) = fields.label {
            let label = value(label)?;
            self.has_broken_label |= f64::from(label as u32) != label && label > 0.0;
            self.labels.push(if label >= 0.0 { label as u32 } else { UNLABELLED });
        }
        if let Some([a, b, c]) = fields.extra {
            self.extras.push([value(a)? as f32, value(b)? as f32, value(c)? as f32]);
        }
        if let Some(colour) = fields.packed_colour {
            // Older files print the bytes as the float that they happen to spell, which is tiny or negative.
            let packed = value(colour)?;
            let bits = if packed >= 1.0 { packed as u32 } else { (packed as f32).to_bits() };
            self.extras.push([16, 8, 0].map(|shift| f32::from((bits >> shift) as u8)));
        }
        Ok(())
    }

    /// Adds a row without a point, so that later rows keep their indices.
    pub fn push_hole(&mut self, fields: &Fields<usize>) -> Result<()> {
        self.push(fields, |_| Ok(f64::NAN))
    }

    /// Adds a polygon, as a fan of triangles, to a mesh of `vertices`.
    pub fn push_face(&mut self, corners: &[f64], vertices: usize) -> Result<()> {
        for &corner in corners {
            let exists = corner.fract() == 0.0 && (0.0..vertices as f64).contains(&corner);
            require!(exists, "this face names vertex {corner}, but there are {vertices}, counted from 0");
        }
        let fan = (2..corners.len()).map(|last| [0, last - 1, last].map(|corner| corners[corner] as u32));
        self.triangles.extend(fan);
        Ok(())
    }

    pub fn into_cloud(mut self, request: &Request) -> Result<Cloud> {
        if let Some(count) = request.surface_points.filter(|_| !self.triangles.is_empty()) {
            self = surface::draw(&self, &self.triangles, count, request.extra)?;
        }
        let mut cloud = Cloud::new(&self.rows)?.with_format(self.format);
        drop(self.rows);
        if request.needs_labels {
            require!(!self.labels.is_empty(), "it has no labels; name their field or column `label`");
            require!(!self.has_broken_label, "its labels are not all whole numbers");
        }
        if !self.labels.is_empty() {
            cloud = cloud.with_labels(&self.labels);
        }
        let Some(extra) = request.extra else { return Ok(cloud) };
        let names = if extra == Extra::Colour { "red, green and blue" } else { "nx, ny and nz" };
        require!(!self.extras.is_empty(), "the model needs {names} for each point, and this file has no such fields");
        let values = self.extras.as_flattened_mut();
        // PCL stores NaN where it could not estimate a normal.
        values.iter_mut().filter(|value| !value.is_finite()).for_each(|value| *value = 0.0);
        if extra == Extra::Colour {
            let brightest = values.iter().copied().fold(0.0, f32::max);
            let white = [1.0, 255.0].into_iter().find(|&white| brightest <= white).unwrap_or(65_535.0);
            values.iter_mut().for_each(|value| *value /= white);
        }
        Ok(cloud.with_extras(&self.extras))
    }
}
