package cli

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/urfave/cli/v3"
)

// commandIndex returns the place of the first argument after root's flags.
func commandIndex(root *cli.Command, args []string) int {
	at := 0
	for at < len(args) && looksLikeFlag(args[at]) {
		if takesValue(findFlag(args[at], root), args[at]) {
			at++
		}
		at++
	}
	return at
}

// arrange puts a command's flags before its arguments, with "--" between.
// Left to itself the parser would take "- a list item" for the end of the flags,
// and the query "-v" for a mistake.
func arrange(args []string, cmd, root *cli.Command) []string {
	var flags []string
	words := []string{"--"}
	anyWord := cmd.Name == "search"
	for rest := args; len(rest) > 0; rest = rest[1:] {
		arg := rest[0]
		if arg == "--" {
			words = append(words, rest[1:]...)
			break
		}
		flag := findFlag(arg, cmd, root)
		switch {
		case arg == "-h", arg == "--help":
			return []string{arg}
		case takesValue(flag, arg) && len(rest) > 1:
			flags = append(flags, arg, rest[1])
			rest = rest[1:]
		case takesValue(flag, arg) && !anyWord:
			return append(flags, arg) // for the parser to refuse
		case flag != nil && !takesValue(flag, arg), looksLikeFlag(arg) && !anyWord:
			flags = append(flags, arg)
		default:
			words = append(words, arg)
		}
	}
	return append(flags, words...)
}

// neededFlags returns those of cmd's flags that arranged arguments name. The
// others would read as zero, as missing flags do. Help and mistakes need them all.
func neededFlags(args []string, cmd, root *cli.Command) (named []cli.Flag) {
	for rest := args; len(rest) > 0 && rest[0] != "--"; rest = rest[1:] {
		flag := findFlag(rest[0], cmd, root)
		if flag == nil {
			return cmd.Flags
		}
		if slices.Contains(cmd.Flags, flag) && !slices.Contains(named, flag) {
			named = append(named, flag)
		}
		if takesValue(flag, rest[0]) && len(rest) > 1 {
			rest = rest[1:]
		}
	}
	return named
}

// flagsOf returns the part of arranged arguments that holds the flags.
func flagsOf(args []string) []string {
	if i := slices.Index(args, "--"); i >= 0 {
		return args[:i]
	}
	return args
}

// flagName returns the name in -n, --name or --name=value.
func flagName(arg string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(arg, "-"), "-"), "=")
	return name
}

func looksLikeFlag(arg string) bool {
	name := flagName(arg)
	return strings.HasPrefix(arg, "-") && name != "" &&
		unicode.IsLetter(rune(name[0])) && !strings.ContainsFunc(name, unicode.IsSpace)
}

// findFlag returns the flag that arg names, or nil.
func findFlag(arg string, cmds ...*cli.Command) cli.Flag {
	if !looksLikeFlag(arg) {
		return nil
	}
	for _, cmd := range cmds {
		for _, flag := range cmd.Flags {
			if slices.Contains(flag.Names(), flagName(arg)) {
				return flag
			}
		}
	}
	return nil
}

// takesValue reports whether the argument after arg is flag's value.
func takesValue(flag cli.Flag, arg string) bool {
	f, ok := flag.(cli.DocGenerationFlag)
	return ok && f.TakesValue() && !strings.Contains(arg, "=")
}

// countArgs holds a command to its ArgsUsage, in which a NAME is required, a
// [NAME] is optional, and NAME... repeats.
func countArgs(_ context.Context, cmd *cli.Command) error {
	names := strings.Fields(cmd.ArgsUsage)
	got := cmd.NArg()
	switch {
	case got < len(names) && !strings.HasPrefix(names[got], "["):
		return usagef(cmd, "%s needs %s", cmd.Name, strings.TrimSuffix(names[got], "..."))
	case got <= len(names), strings.Contains(cmd.ArgsUsage, "..."):
		return nil
	case len(names) == 0:
		return usagef(cmd, "%s takes no arguments", cmd.Name)
	}
	return usagef(cmd, "%s takes %s but was given %s; put quotes around text that has spaces",
		cmd.Name, cmd.ArgsUsage, count(got, "argument"))
}
