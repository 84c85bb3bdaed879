//! The arithmetic of the encoder.
//!
//! Activations have a row for each feature and a column for each token. In that layout `gemm` reads
//! the weights where they lie, without repacking them, which is most of the cost for a short query.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

/// A shorter vector is what rounding leaves of a zero one, and has no direction.
const ROUNDING_ERROR: f32 = 1e-4;

/// A matrix in a slice, stored row by row unless transposed.
#[derive(Clone, Copy)]
pub struct View<'a> {
    values: &'a [f32],
    rows: usize,
    columns: usize,
    row_step: usize,
    column_step: usize,
}

impl<'a> View<'a> {
    pub fn new(values: &'a [f32], columns: usize) -> Self {
        Self { values, rows: values.len() / columns, columns, row_step: columns, column_step: 1 }
    }

    pub fn transposed(self) -> Self {
        let Self { values, rows, columns, row_step, column_step } = self;
        Self { values, rows: columns, columns: rows, row_step: column_step, column_step: row_step }
    }
}

/// `sum += scale * left * right`
pub fn add_product(sum: &mut [f32], scale: f32, left: View, right: View) {
    assert!(left.columns == right.rows && sum.len() == left.rows * right.columns);
    // SAFETY: a view's rows and columns lie within its slice, and the shapes were just checked.
    unsafe {
        gemm::gemm(
            left.rows,
            right.columns,
            left.columns,
            sum.as_mut_ptr(),
            1,
            right.columns as isize,
            true,
            left.values.as_ptr(),
            left.column_step as isize,
            left.row_step as isize,
            right.values.as_ptr(),
            right.column_step as isize,
            right.row_step as isize,
            1.0,
            scale,
            false,
            false,
            false,
            gemm::Parallelism::None,
        );
    }
}

pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Scales to length 1, unless the vector is mere rounding error or holds something not a number.
pub fn unit(mut vector: Vec<f32>) -> Option<Vec<f32>> {
    let length = dot(&vector, &vector).sqrt();
    vector.iter_mut().for_each(|value| *value /= length);
    (length.is_finite() && length > ROUNDING_ERROR).then_some(vector)
}

/// Layer normalisation of each column, with a gain and a bias for each row.
pub fn normalise_columns(values: &mut [f32], gains: &[f32], biases: &[f32], epsilon: f32) {
    let (rows, columns) = (gains.len() as f32, values.len() / gains.len());
    let sums = fold_columns(values, columns, 0.0, |sum, value| sum + value);
    map_columns(values, &sums, |value, sum| value - sum / rows);
    let squares = fold_columns(values, columns, 0.0, |sum, value| sum + value * value);
    let scales: Vec<f32> =
        squares.iter().map(|sum| (sum / rows + epsilon).sqrt().recip()).collect();
    for ((row, gain), bias) in values.chunks_exact_mut(columns).zip(gains).zip(biases) {
        map_columns(row, &scales, |value, scale| value * scale * gain + bias);
    }
}

pub fn softmax_columns(values: &mut [f32], columns: usize) {
    let peaks = fold_columns(values, columns, f32::MIN, f32::max);
    map_columns(values, &peaks, |value, peak| exp(value - peak));
    let sums = fold_columns(values, columns, 0.0, |sum, value| sum + value);
    map_columns(values, &sums, |value, sum| value / sum);
}

/// Uses formula 7.1.26 of Abramowitz and Stegun for the error function, good to 1.5e-7.
pub fn gelu(values: &mut [f32]) {
    for value in values {
        let z = value.abs() * FRAC_1_SQRT_2;
        let t = 1.0 / (1.0 + 0.327_591_1 * z);
        let series = (-1.453_152_1 + 1.061_405_4 * t) * t + 1.421_413_8;
        let erfc = ((series * t - 0.284_496_72) * t + 0.254_829_6) * t * exp(-z * z);
        *value = 0.5 * (*value + value.abs() * (1.0 - erfc));
    }
}

/// For `x <= 0`. Unlike the standard library's, it has no branch or call, so loops vectorise.
#[inline(always)]
fn exp(x: f32) -> f32 {
    /// Adding it rounds to a whole number, which lands in the lowest bits.
    const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
    // Smaller results would become subnormal numbers further on, which are very slow.
    let x = x.max(-40.0);
    let rounded = x * LOG2_E + ROUNDER;
    let power_of_two = f32::from_bits(rounded.to_bits().wrapping_add(127) << 23);
    let r = x - (rounded - ROUNDER) * LN_2;
    let tail = 1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0)));
    power_of_two * (1.0 + r * (1.0 + r * (0.5 + r * tail)))
}

fn fold_columns(
    values: &[f32],
    columns: usize,
    start: f32,
    fold: impl Fn(f32, f32) -> f32,
) -> Vec<f32> {
    let mut folded = vec![start; columns];
    for row in values.chunks_exact(columns) {
        map_columns(&mut folded, row, &fold);
    }
    folded
}

fn map_columns(values: &mut [f32], by_column: &[f32], map: impl Fn(f32, f32) -> f32) {
    for row in values.chunks_exact_mut(by_column.len()) {
        for (value, &other) in row.iter_mut().zip(by_column) {
            *value = map(*value, other);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_agrees_with_the_standard_library() {
        for x in (0..4000).map(|step| step as f32 / -100.0) {
            assert!((exp(x) / x.exp() - 1.0).abs() < 1e-5, "at {x}");
        }
    }
}
