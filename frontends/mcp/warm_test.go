package mcp

import (
	"context"
	"io"
	"testing"

	"github.com/kioku/kioku/core/api"
)

// A slowService reports each operation, and then works until it is stopped.
type slowService chan string

func (s slowService) Do(ctx context.Context, op string, req api.Request, _ any) error {
	s <- op + " " + req.From().Project
	<-ctx.Done()
	return ctx.Err()
}

func TestServe_warmsUntilTheClientLeaves(t *testing.T) {
	for _, connected := range []string{
		`{"jsonrpc":"2.0","method":"notifications/initialized"}`,
		`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`,
	} {
		svc, served := make(slowService), make(chan error)
		in, client := io.Pipe()
		go func() { served <- Serve(t.Context(), svc, Config{Default: "/src/shop", Warm: true}, in, io.Discard) }()
		if _, err := io.WriteString(client, hello+connected+"\n"); err != nil {
			t.Fatal(err)
		}
		if got := <-svc; got != "warm /src/shop" {
			t.Errorf("the server called %q", got)
		}
		client.Close()
		if err := <-served; err != nil {
			t.Error(err)
		}
	}
}
