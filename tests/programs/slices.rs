//! Loops over slices, for the verdicts on optimised Rust.

#[inline(never)]
fn by_index(from: &[i64], to: &mut [i64]) {
    for i in 0..from.len() {
        to[i] = from[i] * 2;
    }
}

#[inline(never)]
fn by_zip(from: &[i64], to: &mut [i64]) {
    for (source, target) in from.iter().zip(to.iter_mut()) {
        *target = source * 3;
    }
}

#[inline(never)]
fn shift(cells: &mut [i64]) {
    for i in 0..cells.len() - 1 {
        cells[i + 1] = cells[i] + 1;
    }
}

#[inline(never)]
fn sum(values: &[i64]) -> i64 {
    let mut total = 0;
    for value in values {
        total += value * value;
    }
    total
}

fn main() {
    let length = 200 + std::env::args().count();
    let from: Vec<i64> = (0..length as i64).map(|i| i * 37 % 101).collect();
    let mut to = vec![0; length];
    by_index(&from, &mut to);
    by_zip(&from, &mut to);
    shift(&mut to);
    println!("{}", sum(&to));
}
