// Build compiles kioku.wasm, into the working directory or to the given file:
//
//	go run ./wasm/build [FILE]
package main

import (
	"fmt"
	"os"
	"os/exec"
)

// sqliteFlags leave the bounds and nil checks out of SQLite, and only out of
// SQLite. It is C that was translated to Go, so it then runs as that C does in
// any WASI module: confined by the sandbox alone. The checks would be a fifth
// of the module's size, and nearly as much of its time.
const sqliteFlags = "github.com/ncruces/go-sqlite3-wasm/...=-B -d=disablenil"

// seldomRun are the packages that take little of any call's time. They are compiled
// without inlining, which makes them smaller.
var seldomRun = []string{
	"go.yaml.in/yaml/...",
	"github.com/yuin/goldmark/...",
	"github.com/blevesearch/snowballstem/...",
	"github.com/pelletier/go-toml/...",
	"github.com/aymanbagabas/go-udiff/...",
	"github.com/kioku/kioku/core/internal/importer",
}

func main() {
	out := "kioku.wasm"
	switch args := os.Args[1:]; {
	case len(args) == 1 && args[0] != "" && args[0][0] != '-':
		out = args[0]
	case len(args) > 0:
		fmt.Fprintln(os.Stderr, "usage: go run ./wasm/build [FILE]")
		os.Exit(2)
	}
	args := []string{"build", "-o", out, "-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-ldflags=-s", "-gcflags=" + sqliteFlags}
	for _, pattern := range seldomRun {
		args = append(args, "-gcflags="+pattern+"=-l")
	}
	cmd := exec.Command("go", append(args, "github.com/kioku/kioku/wasm")...)
	cmd.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		fmt.Fprintln(os.Stderr, "building the module:", err)
		os.Exit(1)
	}
}
