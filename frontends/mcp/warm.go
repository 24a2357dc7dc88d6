package mcp

import (
	"context"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/kioku/kioku/core/api"
)

// warmOnConnect runs [api.Warm] in the background once the handshake is
// over or, in a protocol that has none, once the tools have been listed. The
// first use of a tool ends that, and so does calling stop.
func (s *server) warmOnConnect(ctx context.Context, sdk *mcp.Server) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	connected := make(chan struct{})
	connect := sync.OnceFunc(func() { close(connected) })
	sdk.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			switch method {
			case "notifications/initialized", "tools/list":
				defer connect()
			case "tools/call":
				cancel()
			}
			return next(ctx, method, req)
		}
	})
	var wg sync.WaitGroup
	wg.Go(func() {
		// A tool's call will meet the same fault, and has someone to tell.
		defer func() { _ = recover() }()
		select {
		case <-connected:
			_, _ = api.Warm.Call(ctx, s.svc, api.Origin{Project: s.projects.folder("")})
		case <-ctx.Done():
		}
	})
	return func() {
		cancel()
		wg.Wait()
	}
}
