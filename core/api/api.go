// Package api defines every kioku operation as one request and one result.
//
// It holds no logic and links no database, so that frontends and hosts can
// depend on it alone. Start at [Service] and the operations listed with [Op]:
//
//	found, err := api.Search.Call(ctx, svc, api.SearchRequest{Query: "retries"})
//
// Every type here is also the JSON form of itself, in the WASI module's ABI and
// in the command line's --json output.
package api

import "context"

// A Service runs operations. The native core and the WASI host are both
// services, and both are safe for concurrent use.
type Service interface {
	// Do runs the operation named op. req is the operation's request, and res
	// points to its result. A refusal or failure is an [*Error].
	// [Op.Call] is the typed way to call it.
	Do(ctx context.Context, op string, req Request, res any) error
}

// An Op is the name of an operation, bound to its request and result types.
type Op[Req Request, Res any] string

// The operations.
const (
	Save       Op[SaveRequest, WriteResult]        = "save"
	Edit       Op[EditRequest, WriteResult]        = "edit"
	Verify     Op[NoteRequest, WriteResult]        = "verify"
	Supersede  Op[SupersedeRequest, WriteResult]   = "supersede"
	Move       Op[MoveRequest, WriteResult]        = "move"
	Share      Op[ShareRequest, ShareResult]       = "share"
	Delete     Op[DeleteRequest, WriteResult]      = "delete"
	Purge      Op[PurgeRequest, PurgeResult]       = "purge"
	Restore    Op[RestoreRequest, WriteResult]     = "restore"
	Checkpoint Op[CheckpointRequest, WriteResult]  = "checkpoint"
	Get        Op[GetRequest, Detail]              = "get"
	Search     Op[SearchRequest, SearchResult]     = "search"
	List       Op[ListRequest, ListResult]         = "list"
	Categories Op[CountRequest, CountResult]       = "categories"
	Tags       Op[CountRequest, CountResult]       = "tags"
	Stats      Op[CountRequest, StatsResult]       = "stats"
	History    Op[HistoryRequest, HistoryResult]   = "history"
	Resume     Op[ResumeRequest, ResumeResult]     = "resume"
	Template   Op[TemplateRequest, TemplateResult] = "template"
	Import     Op[ImportRequest, ImportResult]     = "import"
	Export     Op[ExportRequest, ExportResult]     = "export"
	Init       Op[InitRequest, Locations]          = "init"
	Locate     Op[Origin, Locations]               = "locate"
	Sync       Op[SyncRequest, SyncResult]         = "sync"
	Validate   Op[ValidateRequest, ValidateResult] = "validate"
	Doctor     Op[DoctorRequest, DoctorResult]     = "doctor"
	Log        Op[LogRequest, LogResult]           = "log"

	// Warm does ahead of time what a service's first calls would wait for,
	// such as indexing. It changes no note, and no later result. Cancel it when
	// there is a call to make, which may not need what it is busy with.
	Warm Op[Origin, struct{}] = "warm"
)

// Call runs the operation on s.
func (op Op[Req, Res]) Call(ctx context.Context, s Service, req Req) (Res, error) {
	var res Res
	err := s.Do(ctx, string(op), req, &res)
	return res, err
}

// A Request is the input of an operation. Every request embeds [Origin].
type Request interface {
	From() Origin
}

// Origin says where a call comes from.
type Origin struct {
	// Project is a folder in the project to use. If it is empty, the search
	// starts from the service's working directory.
	Project string `json:"project,omitempty"`
	// Actor is who is calling, in OKF's form: "producer/version" for an agent,
	// or "human:id". Notes record it. The default is "process:kioku".
	Actor string `json:"actor,omitempty"`
}

// From implements [Request].
func (o Origin) From() Origin { return o }

// A Granter is a request that names paths outside the note folders. A sandbox
// must open them to the core for that call.
type Granter interface {
	Grants() []Grant
}

// A Grant is a file or folder that one call needs. A relative path starts at
// the service's working directory.
type Grant struct {
	Path string
	// Write is set if the call creates or changes Path.
	Write bool
}

// Limits on input, in bytes. Larger input is refused with [TooLarge].
const (
	MaxNote        = 4 << 20
	MaxFrontmatter = 64 << 10
	MaxKey         = 200
	MaxQuery       = 8 << 10
)
