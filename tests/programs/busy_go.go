// For Go: a loop that only a signal can stop, stacks that move, garbage, and a fault that it survives.
package main

import (
	"fmt"
	"runtime"
	"sync/atomic"
)

type tree struct{ left, right *tree }

func grow(depth int) *tree {
	if depth == 0 {
		return nil
	}
	return &tree{grow(depth - 1), grow(depth - 1)}
}

func count(t *tree) (n int) {
	if t == nil {
		return 0
	}
	return 1 + count(t.left) + count(t.right)
}

func dive(depth int, t *tree) (n int) {
	if depth == 0 {
		defer func() { n = len(fmt.Sprint(recover())) }()
		return count(t.left)
	}
	return dive(depth-1, t) + 1
}

func main() {
	var done int32
	sums := make(chan int)
	go func() {
		for atomic.LoadInt32(&done) == 0 {
		}
	}()
	for worker := 0; worker < 4; worker++ {
		go func(depth int) {
			kept := grow(depth)
			runtime.GC()
			sums <- count(kept) + dive(5000, nil)
		}(11 + worker)
	}
	fmt.Println(<-sums + <-sums + <-sums + <-sums)
	atomic.StoreInt32(&done, 1)
}
