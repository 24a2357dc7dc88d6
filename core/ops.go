package core

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/kioku/kioku/core/api"
)

// operations is the one table of what the core can do. An operation is added
// here and in package api, and every host has it.
var operations = sync.OnceValue(func() map[string]operation {
	ops := map[string]operation{}
	define(ops, api.Save, (*call).save)
	define(ops, api.Edit, (*call).edit)
	define(ops, api.Verify, (*call).verify)
	define(ops, api.Supersede, (*call).supersede)
	define(ops, api.Move, (*call).move)
	define(ops, api.Share, (*call).share)
	define(ops, api.Delete, (*call).delete)
	define(ops, api.Purge, (*call).purge)
	define(ops, api.Restore, (*call).restore)
	define(ops, api.Checkpoint, (*call).checkpoint)
	define(ops, api.Get, (*call).get)
	define(ops, api.Search, (*call).search)
	define(ops, api.List, (*call).list)
	define(ops, api.Categories, (*call).categories)
	define(ops, api.Tags, (*call).tags)
	define(ops, api.Stats, (*call).stats)
	define(ops, api.History, (*call).history)
	define(ops, api.Resume, (*call).resume)
	define(ops, api.Template, (*call).template)
	define(ops, api.Import, (*call).importNotes)
	define(ops, api.Export, (*call).export)
	define(ops, api.Init, (*call).initialize)
	define(ops, api.Locate, (*call).locate)
	define(ops, api.Warm, (*call).warm)
	define(ops, api.Sync, (*call).sync)
	define(ops, api.Validate, (*call).validate)
	define(ops, api.Doctor, (*call).doctor)
	define(ops, api.Log, (*call).readLog)
	return ops
})

// An operation is a handler with its types erased.
type operation struct {
	// run calls the handler and stores its result through res.
	run func(k *call, req api.Request, res any) error
	// decode returns the request in some JSON, and a place for its result.
	decode func(data []byte) (req api.Request, res any, err error)
}

func define[Req api.Request, Res any](ops map[string]operation, op api.Op[Req, Res], handle func(*call, Req) (Res, error)) {
	ops[string(op)] = operation{
		run: func(k *call, req api.Request, res any) error {
			in, inOK := req.(Req)
			out, outOK := res.(*Res)
			if !inOK || !outOK {
				return api.Errorf(api.Invalid, "%s takes a %T and a %T, not a %T and a %T", op, in, out, req, res)
			}
			result, err := handle(k, in)
			if err == nil {
				*out = result
			}
			return err
		},
		decode: func(data []byte) (api.Request, any, error) {
			var req Req
			dec := json.NewDecoder(bytes.NewReader(data))
			dec.DisallowUnknownFields()
			if err := dec.Decode(&req); err != nil && len(data) > 0 {
				return nil, nil, api.Errorf(api.Invalid, "the request for %s is malformed: %v", op, err)
			}
			return req, new(Res), nil
		},
	}
}

func lookup(name string) (operation, error) {
	o, ok := operations()[name]
	if !ok {
		return o, api.Errorf(api.NotFound, "there is no such operation; use one of %s", strings.Join(slices.Sorted(maps.Keys(operations())), ", "))
	}
	return o, nil
}
