//! Known answers for the parts that a score alone would not show to be wrong.

use burn::tensor::Tensor;

use super::batch::{Neighbours, PatchBatch, matrix};
use super::pointnet2::interpolate;
use super::pooling::max_pool;
use crate::cloud::{Cloud, Point};
use crate::model::patching::{KERNELS, PatchedCloud};
use crate::model::pose::View;
use crate::model::{Backend, Recipe};

fn recipe() -> Recipe {
    Recipe::parse(include_str!("../../../weights/transformer-rooms.toml"), &[]).unwrap()
}

/// Every point is a key.
fn patched(points: &[Point]) -> PatchedCloud {
    let (recipe, picks): (_, Vec<u32>) = (recipe(), (0..points.len() as u32).collect());
    let view = View::new(&Cloud::new(points).unwrap(), &recipe.input);
    let members = crate::kernels::group(&*KERNELS.grouper("knn:k=4").unwrap(), points, &picks).unwrap();
    PatchedCloud::new(&recipe, &view, 0, &picks, members).unwrap()
}

fn values<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    tensor.into_data().iter().collect()
}

fn assert_near(found: &[f32], expected: &[f32]) {
    assert_eq!(found.len(), expected.len());
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-3), "{found:?} is not {expected:?}");
}

#[test]
fn interpolation_weighs_the_nearest_keys_by_inverse_squared_distance() {
    let device = Backend::default().device();
    let keys = patched(&[[0.0, 0.0, 0.0], [3.0, 0.0, 0.0], [1.0, 2.0, 0.0], [50.0, 0.0, 0.0]]);
    let points = [[1.0, 0.0, 0.0], [3.0, 0.0, 0.0]];
    let near = Neighbours::find(&PatchBatch::at(0, &[&keys], &device), [points.iter()].into_iter(), 3);
    let blended = interpolate(matrix(vec![6.0, 12.0, 24.0, 1000.0], 1, &device), &near);
    // The first point's distances are 1, 2 and 2, so its weights are 4/6, 1/6 and 1/6. The second is a key.
    assert_near(&values(blended), &[10.0, 12.0]);
}

#[test]
fn pooling_takes_each_channels_maximum_over_each_run() {
    let rows = matrix(vec![1.0, -5.0, 3.0, -7.0, -2.0, 8.0, -4.0, 9.0], 2, &Backend::default().device());
    assert_eq!(values(max_pool(rows, 2)), [3.0, -5.0, -2.0, 9.0]);
}

#[cfg(feature = "train")]
mod in_training {
    use super::super::autoencoder::{chamfer, encode_kept};
    use super::super::{Body, Decoder, Mask, Network};
    use super::*;
    use crate::model::{Classes, Task};

    #[test]
    fn the_chamfer_distance_adds_the_mean_squares_both_ways() {
        let device = Backend::default().device();
        let a = Tensor::from_floats([[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0]]], &device);
        let b = Tensor::from_floats([[[0.0, 0.0, 0.0], [0.0, 3.0, 0.0], [1.0, 0.0, 2.0]]], &device);
        assert_near(&values(chamfer(a.clone(), b)), &[(0.0 + 1.0) / 2.0 + (0.0 + 9.0 + 4.0) / 3.0]);
        assert_near(&values(chamfer(a.clone(), a.flip([1]))), &[0.0]);
    }

    #[test]
    fn patches_are_dropped_kept_and_masked_two_to_one_to_one() {
        let Mask { kept, masked } = Mask::draw(256, &recipe().pretraining, 5);
        assert_eq!((kept.len(), masked.len()), (64, 64));
        assert!(kept.iter().all(|patch| !masked.contains(patch)));
    }

    #[test]
    fn the_encoder_sees_kept_patches_alone_and_the_decoder_no_dropped_one() {
        let (recipe, device) = (recipe(), Backend::default().device());
        let network = Network::new(&recipe, &Classes::new(Task::Scenes, ["a", "b"]), &device);
        let decoder = Decoder::new(recipe.transformer.as_ref().unwrap(), 4, &device);
        let Body::Transformer(transformer) = &network.body else { unreachable!() };
        let mask = Mask::draw(16, &recipe.pretraining, 1);
        let helix: Vec<Point> = (0..16u8).map(f32::from).map(|t| [t.cos(), t.sin(), t / 8.0]).collect();
        let outputs = |moved: Option<u32>| {
            let mut patched = patched(&helix);
            if let Some(patch) = moved.map(|patch| patch as usize) {
                patched.levels[0].keys[patch] = [9.0; 3];
                patched.levels[0].rows[12 * patch..][..12].fill(7.0);
            }
            let batch = [(&patched, &mask)];
            let (tokens, _) = encode_kept(&transformer.backbone, &batch, &device);
            (values(tokens), values(network.autoencode(&decoder, &batch, &device)))
        };
        let (tokens, loss) = outputs(None);
        for patch in 0..16 {
            let (new_tokens, new_loss) = outputs(Some(patch));
            assert_eq!(new_tokens != tokens, mask.kept.contains(&patch));
            assert_eq!(new_loss != loss, mask.kept.contains(&patch) || mask.masked.contains(&patch));
        }
    }
}
