// Kioku is one local memory for all of a developer's coding agents: a command
// line, and with "kioku mcp" an MCP server. Run "kioku help" for its usage.
package main

import (
	"context"

	"github.com/kioku/kioku/cmd/internal/program"
	"github.com/kioku/kioku/core"
	"github.com/kioku/kioku/core/api"
)

// A service is closed only as the program exits.
type service struct{ *core.Core }

func (s service) Close() error { return s.CloseForExit() }

func main() {
	program.Program{
		Name:  "kioku",
		Eager: true,
		Open:  func(_ context.Context, env api.Env) (program.Service, error) { return service{core.New(env)}, nil },
	}.Main()
}
