use std::sync::{Arc, Mutex, RwLock};

static TABLE: RwLock<u64> = RwLock::new(0);

fn main() {
    let total = Arc::new(Mutex::new(0u64));
    let threads: Vec<_> = (0..2)
        .map(|_| {
            let total = Arc::clone(&total);
            std::thread::spawn(move || {
                for _ in 0..77 {
                    *total.lock().unwrap() += (0..100).sum::<u64>();
                    let seen = *TABLE.read().unwrap();
                    *TABLE.write().unwrap() = seen + 1;
                }
            })
        })
        .collect();
    for thread in threads {
        thread.join().unwrap();
    }
}
