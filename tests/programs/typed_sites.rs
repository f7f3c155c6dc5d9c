// Each line that allocates says what its blocks are.
use std::collections::{HashMap, VecDeque};
use std::hint::black_box;
use std::rc::Rc;

#[derive(Clone)]
pub struct Point { pub x: f64, pub y: f64 }
// Of the same size, so that the compiler can make one function of the two that grow them.
pub struct Span { pub start: u64, pub end: u64 }
pub enum Shape { Empty, Circle { radius: f64 }, Pair(u32, u16) }

fn main() {
    let mut points = Vec::new();
    let mut spans = Vec::new();
    for i in 0..black_box(100) {
        points.push(Point { x: i as f64, y: 0.0 }); // is typed_sites::Point
        spans.push(Span { start: i, end: i }); // is typed_sites::Span
    }
    let mut names = Vec::new();
    names.push(black_box(String::new())); // is alloc::string::String
    black_box(&names);
    let copy = points.clone(); // is typed_sites::Point
    let shape = Box::new(Shape::Pair(1, 2)); // is typed_sites::Shape
    let zeros = vec![0u32; black_box(500)]; // is u32
    let text = "x".repeat(black_box(300)); // is u8
    let squares: Vec<u64> = (0..black_box(50u64)).map(|n| n * n).collect(); // is u64
    let shared = Rc::new(Span { start: 0, end: 1 }); // is alloc::rc::RcInner<typed_sites::Span>
    let mut queue = VecDeque::new();
    queue.push_back(black_box(1u16)); // is u16
    let mut map = HashMap::new();
    map.insert(black_box(1u64), 2u32); // is (u64, u32)
    black_box((&points, &spans, &copy, &shape, &zeros, &text, &squares, &shared, &queue, &map));
}
