// Kioku is one local memory for all of a developer's coding agents: a command
// line, and with "kioku mcp" an MCP server. Run "kioku help" for its usage.
package main

import (
	"context"

	"github.com/kioku/kioku/cmd/internal/program"
	"github.com/kioku/kioku/core"
	"github.com/kioku/kioku/core/api"
)

func main() {
	program.Program{
		Name:  "kioku",
		Eager: true,
		Open:  func(_ context.Context, env api.Env) (program.Service, error) { return core.New(env), nil },
	}.Main()
}
