//! Draws points from a mesh's surface. Its vertices would not do: a flat table top has only four.

use rand::distr::{Distribution, weighted::WeightedIndex};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::Contents;
use crate::Result;
use crate::cloud::Extra;
use crate::error::mistake;

/// Three rows of the mesh.
pub type Triangle = [u32; 3];

/// The same `count` points every time, in random order. Each takes the label and colour of its nearest corner.
pub fn draw(mesh: &Contents, triangles: &[Triangle], count: usize, extra: Option<Extra>) -> Result<Contents> {
    let corners = |triangle: &Triangle| triangle.map(|corner| mesh.rows[corner as usize]);
    let areas = triangles.iter().map(|triangle| length(normal(corners(triangle))));
    let by_area = WeightedIndex::new(areas.map(|area| if area.is_finite() { area } else { 0.0 }))
        .map_err(|_| mistake!("the mesh's faces have no area to draw points from"))?;

    let mut random = Pcg64Mcg::seed_from_u64(0);
    let mut drawn = Contents::new(format!("{}, drawn from the surface", mesh.format));
    for _ in 0..count {
        let triangle = &triangles[by_area.sample(&mut random)];
        // Two random cuts split a unit length into weights that are uniform over the triangle.
        let (one, other): (f64, f64) = (random.random(), random.random());
        let weights = [one.min(other), (one - other).abs(), 1.0 - one.max(other)];
        let [a, b, c] = corners(triangle);
        drawn.rows.push([0, 1, 2].map(|axis| weights[0] * a[axis] + weights[1] * b[axis] + weights[2] * c[axis]));

        let nearest = triangle[(0..3).max_by(|&i, &j| weights[i].total_cmp(&weights[j])).unwrap_or(0)] as usize;
        drawn.labels.extend(mesh.labels.get(nearest));
        if extra == Some(Extra::Normals) {
            let normal = normal([a, b, c]);
            drawn.extras.push(normal.map(|value| (value / length(normal)) as f32));
        } else {
            drawn.extras.extend(mesh.extras.get(nearest));
        }
    }
    Ok(drawn)
}

/// As long as twice the triangle's area.
fn normal([a, b, c]: [[f64; 3]; 3]) -> [f64; 3] {
    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| (b[i] - a[i]) * (c[j] - a[j]) - (b[j] - a[j]) * (c[i] - a[i]))
}

fn length(vector: [f64; 3]) -> f64 {
    vector.iter().map(|value| value * value).sum::<f64>().sqrt()
}
