//! Max pooling over runs of rows.
//!
//! burn's `max_dim` walks down one channel at a time, with a branch that cannot be predicted. Going along the rows
//! lets the compiler compare many channels at once.

use burn::tensor::{Int, Tensor, TensorData};

/// Each channel's maximum over each `run` rows.
pub fn max_pool(rows: Tensor<2>, run: usize) -> Tensor<2> {
    if run == 1 {
        return rows;
    }
    let ([count, width], device) = (rows.dims(), rows.device());
    // Data that no other tensor shares is handed over without a copy.
    let (for_gradients, data) = (device.is_autodiff().then(|| rows.clone()), rows.into_data());
    let patches = data.as_slice::<f32>().expect("tensors hold f32").chunks(run * width);
    let (mut maxima, mut winners) = (vec![f32::NEG_INFINITY; count / run * width], vec![0; count / run * width]);
    for ((patch, maxima), winners) in patches.zip(maxima.chunks_mut(width)).zip(winners.chunks_mut(width)) {
        for (slot, row) in (0i32..).zip(patch.chunks(width)) {
            for ((&value, maximum), winner) in row.iter().zip(&mut *maxima).zip(&mut *winners) {
                let wins = value > *maximum;
                *winner = (*winner).max(slot * i32::from(wins));
                *maximum = if wins { value } else { *maximum };
            }
        }
    }
    let Some(rows) = for_gradients else {
        return Tensor::from_data(TensorData::new(maxima, [count / run, width]), &device);
    };
    // The maxima are gathered from the tensor itself, so that gradients flow back to them.
    let winners = Tensor::<3, Int>::from_data(TensorData::new(winners, [count / run, 1, width]), &device);
    rows.reshape([count / run, run, width]).gather(1, winners).flatten(0, 1)
}
