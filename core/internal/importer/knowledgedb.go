package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kioku/kioku/core/internal/order"
)

// ai-knowledge-db keeps one table, with local times, in a database on a cloud
// drive. The drive leaves conflict copies, in which one number can stand for
// different entries and one entry can have different text. So an entry's
// identity covers its text, and importing every copy gives their union.

// knowledgeDBs returns the database, or those at the top of a folder.
func knowledgeDBs(in *input) []string {
	const telling = "knowledge.source_tool"
	if slices.Contains(in.columns(), telling) {
		return []string{in.name}
	}
	return slices.DeleteFunc(withExt(in.files(), ".db"), func(name string) bool {
		if strings.Contains(name, "/") {
			return true
		}
		columns, _ := readColumns(in.fsys, name)
		return !slices.Contains(columns, telling)
	})
}

func isKnowledgeDB(in *input) bool { return len(knowledgeDBs(in)) > 0 }

func readKnowledgeDB(in *input, out *sink) error {
	names := knowledgeDBs(in)
	// The original, whose name is the shortest, gets first choice of keys.
	order.Sort(names, func(a, b string) int { return len(a) - len(b) })
	for _, name := range names {
		err := query(in.fsys, name, `SELECT * FROM knowledge ORDER BY id`, func(r row) error {
			tool := r["source_tool"]
			if tool == "unknown" {
				tool = ""
			}
			return out.note(name+", entry "+r["id"], &Note{
				Title:    r["title"],
				Content:  r["content"],
				Category: category(r["category"]),
				Tags:     splitList(r["tags"]),
				By:       actor(cmp.Or(tool, "ai-knowledge-db")),
				Created:  parseTime(r["created_at"], in.loc),
				Updated:  parseTime(r["updated_at"], in.loc),
				Number:   r.number("id"),
				Identity: identity("ai-knowledge-db", r["id"], r["created_at"], r["title"], r["content"]),
			})
		})
		if err := out.fail(name, err); err != nil {
			return err
		}
	}
	return nil
}
