// Package core is kioku: one memory for all of a developer's coding agents.
//
// [New] returns a [Core], which runs the operations of package [api]:
//
//	memory := core.New(api.Env{Home: home, WorkDir: project, CacheDir: cache})
//	defer memory.Close()
//	found, err := api.Search.Call(ctx, memory, api.SearchRequest{Query: "retries"})
//
// Every note is a Markdown file, and the index is a cache that follows the
// files, so any number of cores, in any number of processes, may share a store.
// The package starts no process, prints nothing and reads no environment.
package core

import (
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"time"

	"github.com/kioku/kioku/core/api"
	"github.com/kioku/kioku/core/internal/shelf"
	"github.com/kioku/kioku/core/layout"
)

// viewDelay is how long after a write the views are regenerated, so that a
// reply does not wait for them and a burst of writes pays for them once.
const viewDelay = 50 * time.Millisecond

// A Core runs operations on the notes. It is safe for concurrent use: calls
// take turns.
type Core struct {
	env api.Env

	// turn holds a token while a call runs. It guards the rest.
	turn    chan struct{}
	shelves map[layout.Place]*shelf.Shelf
	views   *time.Timer
}

// New returns a core for an environment. It touches nothing until it is called.
func New(env api.Env) *Core {
	if env.Now == nil {
		env.Now = time.Now
	}
	if !filepath.IsAbs(env.CacheDir) {
		env.CacheDir = ""
	}
	return &Core{env: env, turn: make(chan struct{}, 1), shelves: map[layout.Place]*shelf.Shelf{}}
}

// Do implements [api.Service].
func (c *Core) Do(ctx context.Context, op string, req api.Request, res any) error {
	o, err := lookup(op)
	if err != nil {
		return err
	}
	return c.run(ctx, op, o, req, res)
}

// DoJSON is Do for a request in JSON. It returns the operation's result.
func (c *Core) DoJSON(ctx context.Context, op string, request []byte) (any, error) {
	o, err := lookup(op)
	if err != nil {
		return nil, err
	}
	req, res, err := o.decode(request)
	if err == nil {
		err = c.run(ctx, op, o, req, res)
	}
	if err != nil {
		return nil, publicError(ctx, err)
	}
	return res, nil
}

func (c *Core) run(ctx context.Context, name string, o operation, req api.Request, res any) error {
	if err := ctx.Err(); err != nil {
		return publicError(ctx, err)
	}
	select {
	case c.turn <- struct{}{}:
	case <-ctx.Done():
		return publicError(ctx, ctx.Err())
	}
	k := c.newCall(ctx, req.From())
	defer c.finish(k)
	if err := k.enter(req.From().Project); err != nil {
		return publicError(ctx, err)
	}
	err := publicError(ctx, k.attempt(func() error { return o.run(k, req, res) }))
	k.log(name, req, res, err)
	return err
}

// finish ends a call and gives up its turn. What a write leaves to do, which is
// the index and the views, is done after the reply.
func (c *Core) finish(k *call) {
	release := func() {
		k.end()
		<-c.turn
	}
	switch {
	case !k.wrote:
		release()
	case runtime.GOOS == "wasip1": // a guest runs only while it is being called
		k.end()
		c.writeViews()
		release()
	default:
		c.scheduleViews()
		go release()
	}
}

// shelf returns the shelf at a place, which stays open between calls.
func (c *Core) shelf(place layout.Place) *shelf.Shelf {
	if c.shelves[place] == nil {
		c.shelves[place] = shelf.New(place)
	}
	return c.shelves[place]
}

func (c *Core) scheduleViews() {
	if c.views != nil {
		c.views.Reset(viewDelay)
		return
	}
	c.views = time.AfterFunc(viewDelay, func() {
		c.turn <- struct{}{}
		defer func() { <-c.turn }()
		c.writeViews()
	})
}

// writeViews regenerates the views that writes have outdated. They are a
// convenience, so a failure only leaves them for the next write, or for sync.
func (c *Core) writeViews() {
	for _, s := range c.shelves {
		if s.ViewsDue() {
			_ = s.WriteViews(context.Background())
			s.End()
		}
	}
}

// Close writes the views that are due and closes the indexes. Notes are safe
// without it.
func (c *Core) Close() error { return c.close(false) }

// CloseForExit is a quicker [Core.Close] for a process that is about to exit.
// It leaves to the system the indexes that have nothing to write.
func (c *Core) CloseForExit() error { return c.close(true) }

func (c *Core) close(exiting bool) error {
	c.turn <- struct{}{}
	defer func() { <-c.turn }()
	if c.views != nil {
		c.views.Stop()
	}
	c.writeViews()
	var errs []error
	for _, s := range c.shelves {
		if !exiting || !s.Settled() {
			errs = append(errs, s.Close())
		}
	}
	clear(c.shelves)
	return errors.Join(errs...)
}
