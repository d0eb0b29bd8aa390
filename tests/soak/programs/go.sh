# shellcheck shell=sh
need go gcc
cat >main.go <<'END'
package main

// #include <stdlib.h>
import "C"
import (
	"fmt"
	"sync"
)

func survives(p *int) (value int) {
	defer func() { recover() }()
	return *p
}

func main() {
	var group sync.WaitGroup
	for n := 0; n < 16; n++ {
		group.Add(1)
		go func() {
			defer group.Done()
			for i := 0; i < 20000; i++ {
				C.free(C.malloc(C.size_t(i%300 + 1)))
				survives(nil)
			}
		}()
	}
	group.Wait()
	fmt.Println(survives(nil))
}
END
go build -o sample main.go
./sample
