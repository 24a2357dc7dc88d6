// Package mcp serves kioku's notes to agents over the Model Context Protocol.
//
// A tool reads its arguments, calls an [api.Service] and words the result. It
// checks nothing that the service should. Start at [Serve].
package mcp

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/kioku/kioku/core/api"
	"github.com/kioku/kioku/core/guide"
)

// Config describes a server.
type Config struct {
	// Version is kioku's version, which clients are told.
	Version string
	// Projects are folders in the projects that the server offers. The first
	// that exists is the default.
	Projects []string
	// Default is the folder to find the project from if Projects has none. If it
	// is empty too, the service starts from its working directory.
	Default string
	// Knowledge offers the tools of lk and ai-knowledge-db in place of kioku's own.
	Knowledge bool
	// Warm readies the default project when a client has connected, while its
	// agent is yet to make a call.
	Warm bool
}

// Serve answers one client, whose messages are the lines of in. It returns nil
// when ctx ends, or when in has ended and every request in it is answered.
func Serve(ctx context.Context, svc api.Service, cfg Config, in io.Reader, out io.Writer) error {
	s := newServer(svc, cfg)
	sdk := s.sdkServer(cfg)
	if cfg.Warm {
		defer s.warmOnConnect(ctx, sdk)()
	}
	err := sdk.Run(ctx, &lineTransport{in, out})
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// A toolset is a family of tools, with the wording that goes with it.
type toolset struct {
	instructions string
	tools        []tool
	// projectParam is the argument by which every tool takes a project.
	projectParam string
	// showIDs puts each note's id in lists, for tools that name notes by id.
	showIDs bool
	// read spells the call that reads a note from an offset.
	read func(n api.Note, offset int) string
	// ways spells the calls that get past a note in the way of a new one.
	ways func(n api.Note) []string
}

// A tool is one of a [toolset]. Its run writes the reply to the call.
type tool struct {
	name, description string
	effect            effect
	params            []param
	run               func(*call) error
}

// An effect is the most that a tool can do to the notes.
type effect int

const (
	reads effect = iota
	adds         // what it replaces stays in history
	destroys
)

func (e effect) annotations() *mcp.ToolAnnotations {
	if e == reads {
		return &mcp.ToolAnnotations{ReadOnlyHint: true}
	}
	return &mcp.ToolAnnotations{DestructiveHint: new(e == destroys), OpenWorldHint: new(false)}
}

type server struct {
	toolset
	svc      api.Service
	projects projects
}

func newServer(svc api.Service, cfg Config) *server {
	s := &server{svc: svc, projects: newProjects(cfg.Projects)}
	if len(s.projects) == 0 {
		s.projects = newProjects([]string{cfg.Default})
	}
	if cfg.Knowledge {
		s.toolset = knowledgeTools()
	} else {
		s.toolset = memoryTools()
	}
	return s
}

func (s *server) sdkServer(cfg Config) *mcp.Server {
	sdk := mcp.NewServer(&mcp.Implementation{Name: "kioku", Version: cfg.Version}, &mcp.ServerOptions{
		Instructions: s.instructions + s.projects.instructions(s.projectParam),
		// The lists never change, so clients need not listen for that.
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}, Prompts: &mcp.PromptCapabilities{}},
	})
	for _, t := range s.tools {
		t.params = append(t.params, param{name: s.projectParam})
		sdk.AddTool(&mcp.Tool{
			Name: t.name, Description: t.description,
			InputSchema: schema(t.params), Annotations: t.effect.annotations(),
		}, s.handler(t))
	}
	for _, w := range guide.Workflows() {
		if cfg.Knowledge {
			w = w.ForKnowledge()
		}
		addPrompt(sdk, w)
	}
	return sdk
}

func addPrompt(sdk *mcp.Server, w guide.Workflow) {
	sdk.AddPrompt(&mcp.Prompt{
		Name:        w.Name,
		Description: w.Description,
		Arguments:   []*mcp.PromptArgument{{Name: "details", Description: "What to focus on"}},
	}, func(_ context.Context, req *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		text := w.Body
		if details := strings.TrimSpace(req.Params.Arguments["details"]); details != "" {
			text = fmt.Sprintf("%s\n\nDetails: %s", strings.TrimSpace(text), details)
		}
		return &mcp.GetPromptResult{
			Description: w.Description,
			Messages:    []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: text}}},
		}, nil
	})
}
