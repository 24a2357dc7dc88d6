// Package program joins the command line and the MCP server to a service and
// to the process around them. The kioku commands differ only in their [Program].
package program

import (
	"context"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"sync"
	"syscall"
	"time"

	urfave "github.com/urfave/cli/v3"

	"github.com/kioku/kioku/cmd/internal/prime"
	"github.com/kioku/kioku/core/api"
	"github.com/kioku/kioku/frontends/cli"
	"github.com/kioku/kioku/frontends/mcp"
)

// A Service is closed before the program exits.
type Service interface {
	api.Service
	io.Closer
}

// A Program is one of the kioku commands.
type Program struct {
	Name string
	// Flags are more flags for every command to take. Give each a Destination
	// for Open to read.
	Flags []urfave.Flag
	// Open starts the service. It runs when the first operation does, so help
	// and an MCP handshake never wait for it, and again after a failure.
	// It may report a wait with [api.Emit].
	Open func(context.Context, api.Env) (Service, error)
	// Eager has an MCP server open and warm the service as soon as a client
	// has connected. It suits one that is cheap to keep.
	Eager bool
}

// Main runs the program with the process's arguments, and exits.
func (p Program) Main() { os.Exit(p.run()) }

func (p Program) run() int {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	catchSignals := sync.OnceFunc(func() { cancelOnSignal(cancel) })
	// Threads for signals and collecting garbage pay only in a long run. Until
	// then a signal kills, and notes are safe from that too.
	gcPercent := debug.SetGCPercent(-1)
	time.AfterFunc(50*time.Millisecond, func() {
		prime.End()
		catchSignals()
		heapFloor = make([]byte, 8<<20)
		debug.SetGCPercent(gcPercent)
		runtime.GC() // one is due, and would otherwise hold up a server's first call
	})

	env := environment()
	svc := &lazyService{open: func(ctx context.Context) (Service, error) { return p.Open(ctx, env) }}
	cfg := cli.Config{
		Name:    p.Name,
		Version: Version(),
		Env:     env,
		Project: os.Getenv("CLAUDE_PROJECT_DIR"),
		Environ: os.Environ(),
		Stdin:   os.Stdin,
		Stdout:  os.Stdout,
		Stderr:  os.Stderr,
		Flags:   p.Flags,
		Service: svc,
	}
	cfg.ServeMCP = func(ctx context.Context, projects []string, tools string) error {
		catchSignals()
		// A client that has gone must fail the write, not kill the process with views unwritten.
		signal.Ignore(syscall.SIGPIPE)
		return mcp.Serve(ctx, svc, mcp.Config{
			Version: cfg.Version, Projects: projects, Default: cfg.Project, Knowledge: tools == "knowledge", Warm: p.Eager,
		}, os.Stdin, os.Stdout)
	}
	return cli.Run(ctx, cfg, os.Args[1:])
}

// heapFloor is never touched, so it takes no memory, but the collector counts it
// and waits for that much more garbage. A server's own heap is so small that it
// would collect every few calls. Unlike a higher GOGC, this does not multiply
// the heap of a large import.
var heapFloor []byte //nolint:unused // only its size matters

// cancelOnSignal lets the work in hand end cleanly at the first signal. A second kills.
func cancelOnSignal(cancel func()) {
	signalled, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(signalled, func() {
		stop()
		cancel()
	})
}

// environment finds the process's folders. One that cannot be found is left
// empty: the service says so if an operation needs it.
func environment() api.Env {
	var env api.Env
	env.WorkDir, _ = os.Getwd()
	env.Home, _ = os.UserHomeDir()
	if dir := os.Getenv("KIOKU_HOME"); dir != "" {
		env.DataDir, _ = filepath.Abs(dir)
	}
	if dir, err := os.UserCacheDir(); err == nil {
		env.CacheDir = filepath.Join(dir, "kioku")
	}
	return env
}
