package cli

import (
	"context"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/kioku/kioku/core/api"
)

// listPage is how many notes a list shows as text, unless told otherwise.
const listPage = 50

func (a *app) searchCommand() *cli.Command {
	return &cli.Command{
		Name:      "search",
		Category:  groupDaily,
		Usage:     "find notes, the best match first",
		ArgsUsage: "[QUERY...]",
		Description: `Ask in your own words: a note need not hold them all. "Quotes" prefer a phrase,
and word* a prefix. Whatever is not a flag below is part of the query. With no
query, the newest notes come first.

Examples:
  kioku search how do we retry failed webhooks
  kioku search 認証 --category decisions --since 30d
  kioku search --file internal/retry.go`,
		Flags: filterFlags(
			numberFlag("limit", "show at most `N` hits (default: 10)", "l"),
			numberFlag("offset", "skip the first `N` hits"),
			switchFlag("full", "show each note's whole text"),
			switchFlag("tags-only", "match the query against tags alone", "keyword-only"),
		),
		Action: func(ctx context.Context, cmd *cli.Command) error {
			res, err := call(ctx, a, api.Search, api.SearchRequest{
				Origin: a.origin(), Filter: filter(cmd), Query: strings.Join(cmd.Args().Slice(), " "),
				Limit: cmd.Int("limit"), Offset: cmd.Int("offset"), Full: cmd.Bool("full"), TagsOnly: cmd.Bool("tags-only"),
			})
			if err != nil {
				return err
			}
			return a.show(orEmpty(res.Hits), func() {
				a.printHits(res.Hits)
				if len(res.Hits) == 0 {
					a.notice("No notes match.")
				}
				a.noticeMistypedFlags(cmd)
			})
		},
	}
}

// noticeMistypedFlags points out query words that may have been meant as flags.
func (a *app) noticeMistypedFlags(cmd *cli.Command) {
	for _, word := range cmd.Args().Slice() {
		if cmd.NArg() == 1 || !strings.HasPrefix(word, "--") || !looksLikeFlag(word) {
			continue
		}
		if guess := didYouMean(word, cli.SuggestFlag(a.searchCommand().Flags, flagName(word), true)); guess != "" {
			a.notice("%s was searched for as a word%s", word, guess)
		}
	}
}

func (a *app) listCommand() *cli.Command {
	return &cli.Command{
		Name:     "list",
		Aliases:  []string{"ls"},
		Category: groupDaily,
		Usage:    "list notes, the newest first",
		Description: `Examples:
  kioku list --since today
  kioku list --stale
  kioku list --scope shared --json`,
		Flags: filterFlags(
			numberFlag("limit", "show at most `N` notes, or all for 0 (default: 50, and all with --json)", "l"),
			numberFlag("offset", "skip the first `N` notes"),
		),
		Action: func(ctx context.Context, cmd *cli.Command) error {
			req := api.ListRequest{Origin: a.origin(), Filter: filter(cmd), Limit: cmd.Int("limit"), Offset: cmd.Int("offset")}
			if !cmd.IsSet("limit") && !a.json {
				req.Limit = listPage
			}
			res, err := call(ctx, a, api.List, req)
			if err != nil {
				return err
			}
			return a.show(orEmpty(res.Notes), func() {
				a.printNotes(a.out, res.Notes)
				switch next := req.Offset + len(res.Notes); {
				case len(res.Notes) == 0:
					a.notice("No notes match.")
				case next < res.Total:
					a.notice("%d more. Pass --offset %d for the next page, or --limit 0 for all.", res.Total-next, next)
				}
			})
		},
	}
}

func (a *app) getCommand() *cli.Command {
	return &cli.Command{
		Name:      "get",
		Aliases:   []string{"show"},
		Category:  groupDaily,
		Usage:     "show a note",
		ArgsUsage: "NOTE",
		Description: `A NOTE is an id, the start of one, a key, or scope:key.

Examples:
  kioku get 3fa9
  kioku get shared:decisions/retry-policy
  kioku get general/use-pnpm --raw > note.md`,
		Flags: noteFlags(switchFlag("raw", "print only the text; to a file or a pipe, byte for byte")),
		Action: func(ctx context.Context, cmd *cli.Command) error {
			res, err := call(ctx, a, api.Get, api.GetRequest{NoteRequest: a.note(cmd)})
			if err != nil {
				return err
			}
			return a.show(res, func() {
				switch {
				case !cmd.Bool("raw"):
					a.printDetail(res)
				case a.out.terminal:
					a.out.block(res.Content)
				default:
					a.out.printf("%s", markup(res.Content))
				}
			})
		},
	}
}

func (a *app) resumeCommand() *cli.Command {
	return &cli.Command{
		Name:     "resume",
		Category: groupDaily,
		Usage:    "show the briefing that picks up the work on this branch",
		Description: `The briefing holds this branch's checkpoint, pinned notes, open plans, recent
decisions and what has changed since.

Examples:
  kioku resume
  kioku resume --budget 8000`,
		Flags: []cli.Flag{numberFlag("budget", "use at most this many `BYTES` (default: 4000)"), namespaceFlag()},
		Action: func(ctx context.Context, cmd *cli.Command) error {
			res, err := call(ctx, a, api.Resume, api.ResumeRequest{Origin: a.origin(), Namespace: cmd.String("namespace"), Budget: cmd.Int("budget")})
			if err != nil {
				return err
			}
			return a.show(res, func() {
				a.out.block(res.Briefing)
				if res.Briefing == "" {
					a.notice("Nothing to resume yet. To record where you are: %s", a.hint("", "checkpoint TEXT").Run)
				}
			})
		},
	}
}

func (a *app) templateCommand() *cli.Command {
	return &cli.Command{
		Name:      "template",
		Category:  groupOrganise,
		Usage:     "print the outline for a category's notes",
		ArgsUsage: "CATEGORY",
		Description: `The categories decisions, plan and context have one. "kioku add" starts your
editor with it.

Examples:
  kioku template decisions`,
		Action: func(ctx context.Context, cmd *cli.Command) error {
			res, err := call(ctx, a, api.Template, api.TemplateRequest{Origin: a.origin(), Category: cmd.Args().First()})
			if err != nil {
				return err
			}
			return a.show(res, func() {
				a.out.block(res.Content)
				if res.Content == "" {
					a.notice("The category %s has no outline.", cmd.Args().First())
				}
			})
		},
	}
}
