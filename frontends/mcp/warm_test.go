package mcp

import (
	"context"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/kioku/kioku/core/api"
)

// A slowService reports each operation, and warms until it is stopped.
type slowService chan string

func (s slowService) Do(ctx context.Context, op string, req api.Request, _ any) error {
	s <- op + " " + req.From().Project
	if op == string(api.Warm) {
		<-ctx.Done()
		s <- "stopped"
	}
	return nil
}

func TestServe_warmsUntilACallOrTheEnd(t *testing.T) {
	for _, c := range []struct {
		connect, then string
		want          []string
	}{
		{`{"jsonrpc":"2.0","method":"notifications/initialized"}`, "", []string{"stopped"}},
		{`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`, callLine(2, "memory_get_last", "{}"), []string{"resume /src/shop", "stopped"}},
	} {
		svc, served := make(slowService), make(chan error)
		in, client := io.Pipe()
		go func() { served <- Serve(t.Context(), svc, Config{Default: "/src/shop", Warm: true}, in, io.Discard) }()
		fmt.Fprintln(client, hello+c.connect)
		if got := <-svc; got != "warm /src/shop" {
			t.Errorf("the server called %q", got)
		}
		if fmt.Fprint(client, c.then); c.then == "" {
			client.Close()
		}
		var got []string
		for range c.want {
			got = append(got, <-svc)
		}
		if slices.Sort(got); !slices.Equal(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
		client.Close()
		if err := <-served; err != nil {
			t.Error(err)
		}
	}
}
