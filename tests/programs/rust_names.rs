// Names as in the source, with no hashes, from both of Rust's mangling schemes.
#![crate_name = "demo"]

#[inline(never)]
fn hoard(size: usize) -> Vec<u8> {
    Vec::with_capacity(size)
}

fn main() {
    let kept = hoard(50_000 * std::env::args().count());
    std::process::exit((kept.capacity() != 50_000) as i32);
}
