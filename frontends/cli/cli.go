// Package cli is kioku's command line.
//
// A command parses its arguments, calls an [api.Service] and prints the result.
// It checks nothing that the service should. Start at [Run].
package cli

import (
	"context"
	"io"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/kioku/kioku/core/api"
)

// Config is all that the command line knows of the program around it.
type Config struct {
	// Name is the program's name, as help and hints spell it.
	Name    string
	Version string
	// Env holds the folders that the service was given.
	Env api.Env
	// Project is the folder to find the project from when --project is absent.
	Project string
	// Environ is the environment, as from [os.Environ].
	Environ []string

	Stdin          io.Reader
	Stdout, Stderr io.Writer

	// Flags are more flags for every command to take. Each has a value, which
	// setup passes on to the servers and hooks that it registers.
	Flags []cli.Flag
	// Service runs the operations. It is first called after the flags are parsed.
	// If it is an [io.Closer], [Run] closes it.
	Service api.Service
	// ServeMCP runs the MCP server until its input ends. projects and tools are
	// the values of the flags of those names.
	ServeMCP func(ctx context.Context, projects []string, tools string) error
}

// Run runs the command that args name, and returns the exit status: 0 done,
// 1 failed or refused, 2 wrong usage. args does not hold the program's name.
func Run(ctx context.Context, cfg Config, args []string) int {
	a := newApp(cfg)
	root, args := a.prepare(args)
	err := root.Run(ctx, append([]string{cfg.Name}, args...))
	if flushErr := a.out.flush(); err == nil {
		err = flushErr
	}
	if svc, ok := cfg.Service.(io.Closer); ok {
		// Every write is on disk by now, so this cannot undo the command.
		if closeErr := svc.Close(); closeErr != nil {
			a.notice("%s: %v", cfg.Name, closeErr)
		}
	}
	if err != nil && slices.Contains(flagsOf(args), "--json") {
		a.json = true // the parser stops at the first fault, which may come before it
	}
	return a.report(err)
}

// Command returns the tree of commands, for generating manuals.
func Command(cfg Config) *cli.Command {
	root, _ := newApp(cfg).prepare(nil)
	return root
}

// prepare returns the tree of commands and the arguments to run it with. If
// they name a command the tree has only that one, with only the flags that are
// given, which shortens every start.
func (a *app) prepare(args []string) (*cli.Command, []string) {
	root := a.root()
	at := commandIndex(root, args)
	if at < len(args) && counterpart(args[at]) != "" {
		return root, args[:at+1] // its flags would be refused before its name is
	}
	named := at < len(args) && !slices.Contains(args, "--generate-shell-completion")
	for cmd := range a.commands {
		if named && cmd.HasName(args[at]) {
			rest := arrange(args[at+1:], cmd, root)
			cmd.Flags = neededFlags(slices.Concat(args[:at], rest), cmd, root)
			root.Commands = []*cli.Command{cmd}
			root.EnableShellCompletion, root.ConfigureShellCompletionCommand = false, nil
			return root, append(args[:at+1:at+1], rest...)
		}
		root.Commands = append(root.Commands, cmd)
	}
	return root, args
}

// The groups of commands. Help lists them in alphabetical order.
const (
	groupDaily    = "Daily work"
	groupOrganise = "Organising"
	groupSetup    = "Setting up"
	groupUpkeep   = "Upkeep"
)

// root returns the program's own command, without those under it.
func (a *app) root() *cli.Command {
	root := &cli.Command{
		Name:    a.Name,
		Version: a.Version,
		Usage:   "one memory for all of your coding agents",
		Description: `Notes are Markdown files in three scopes: local (this clone), shared (the
team, through git) and user (all of your projects). Reads cover all three.

Examples:
  kioku setup
  kioku add "Use pnpm" --content "The lock file is pnpm's. npm breaks the workspace."
  kioku search package manager`,
		Flags: append([]cli.Flag{
			&cli.BoolFlag{Name: "json", Usage: "print JSON", Destination: &a.json},
			&cli.StringSliceFlag{
				Name: "project", Usage: "use the project that holds `DIR`",
				TakesFile: true, Destination: &a.projects,
			},
		}, a.Flags...),
		Action:                        a.unknownCommand,
		Reader:                        a.Stdin,
		Writer:                        a.Stdout,
		ErrWriter:                     a.Stderr,
		CustomRootCommandHelpTemplate: rootHelp,
		EnableShellCompletion:         true,
		DisableSliceFlagSeparator:     true,
		OnUsageError:                  badFlag,
		ExitErrHandler:                func(context.Context, *cli.Command, error) {}, // Run reports
		ConfigureShellCompletionCommand: func(cmd *cli.Command) {
			cmd.Hidden = false
			cmd.Category = groupSetup
			cmd.Usage = "print the completion script for bash, zsh, fish or pwsh"
			cmd.OnUsageError = badFlag
		},
	}
	describeFlags(root.Flags)
	return root
}
