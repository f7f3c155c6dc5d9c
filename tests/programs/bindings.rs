// The Rust binding from doc/events.md.
extern "C" {
    fn livegrind_event_begin(name: *const u8);
    fn livegrind_event_end(name: *const u8);
}

fn main() {
    unsafe { livegrind_event_begin("solve\0".as_ptr()) };
    unsafe { livegrind_event_end("solve\0".as_ptr()) };
}
