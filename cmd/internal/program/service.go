package program

import (
	"context"
	"sync"

	"github.com/kioku/kioku/cmd/internal/prime"
	"github.com/kioku/kioku/core/api"
)

// A lazyService opens its service on first use.
type lazyService struct {
	open func(context.Context) (Service, error)

	mu  sync.Mutex
	svc Service
}

func (l *lazyService) Do(ctx context.Context, op string, req api.Request, res any) error {
	svc, err := l.get(ctx)
	if err != nil {
		return err
	}
	prime.GrowStack() // a server makes each call on a new goroutine
	return svc.Do(ctx, op, req, res)
}

func (l *lazyService) get(ctx context.Context) (Service, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.svc == nil {
		svc, err := l.open(ctx)
		if err != nil {
			return nil, err
		}
		l.svc = svc
	}
	return l.svc, nil
}

func (l *lazyService) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.svc == nil {
		return nil
	}
	return l.svc.Close()
}
