package core

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/kioku/kioku/core/api"
	"github.com/kioku/kioku/core/internal/briefing"
	"github.com/kioku/kioku/core/internal/disk"
)

const (
	// maxLog is the size at which the log is set aside, in place of the one before.
	maxLog       = 1 << 20
	olderSuffix  = ".1"
	maxSubject   = 200
	defaultCalls = 20
)

// log records a call, if the user has asked for that. Logging never fails a call.
func (k *call) log(op string, req api.Request, res any, failure error) {
	if k.Layout == nil || k.Log == "" || op == string(api.Log) || op == string(api.Locate) || op == string(api.Warm) {
		return
	}
	entry := api.LogEntry{Time: k.now(), Op: op, Actor: k.actor, Project: k.Project.Root, Outcome: "ok"}
	switch req := req.(type) {
	case api.SearchRequest:
		entry.Subject = cmp.Or(req.Query, req.File)
	case api.ListRequest:
		entry.Subject = req.File
	}
	switch res := res.(type) {
	case *api.WriteResult:
		entry.Subject, entry.Outcome = res.Key, string(res.Action)
	case *api.Detail:
		entry.Subject = res.Key
	case *api.SearchResult:
		entry.Outcome = count(len(res.Hits), "hit")
	case *api.ListResult:
		entry.Outcome = count(res.Total, "note")
	}
	if failure != nil {
		entry.Outcome = string(api.AsError(failure).Code)
	}
	entry.Subject = briefing.Excerpt(redact(entry.Subject), maxSubject)

	if info, err := os.Stat(k.Log); err != nil {
		_ = os.MkdirAll(filepath.Dir(k.Log), 0o700)
	} else if info.Size() > maxLog {
		_ = os.Rename(k.Log, k.Log+olderSuffix)
	}
	if f, err := os.OpenFile(k.Log, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_ = json.NewEncoder(f).Encode(entry)
		_ = f.Close()
	}
}

func (k *call) readLog(req api.LogRequest) (api.LogResult, error) {
	res := api.LogResult{Enabled: k.Log != "", Calls: []api.LogEntry{}}
	if err := checkPage(0, req.Limit); err != nil || !res.Enabled {
		return res, err
	}
	for _, path := range []string{k.Log + olderSuffix, k.Log} {
		data, err := disk.ReadFile(path, 4*maxLog)
		if err != nil && !disk.Missing(err) {
			return res, disk.Failed("read", path, err)
		}
		for line := range bytes.Lines(data) {
			var entry api.LogEntry
			if json.Unmarshal(line, &entry) == nil { // a killed process may leave half a line
				res.Calls = append(res.Calls, entry)
			}
		}
	}
	res.Calls = res.Calls[max(0, len(res.Calls)-cmp.Or(req.Limit, defaultCalls)):]
	return res, nil
}
