package index

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"

	"github.com/kioku/kioku/core/internal/analysis"
)

// version is part of every file name. It changes with the schema, and with any
// change to what [Prepare] makes of a record.
const version = "v3"

// schema holds no note text but titles and descriptions. FTS5 scans its pages
// for a term, so small ones are quicker.
var schema = `
CREATE TABLE meta(generation, ids, length, digest, files, hidden, cursor);
INSERT INTO meta VALUES (0, 0, 0, 0, 0, 0, '');
CREATE TABLE chunks(seq INTEGER PRIMARY KEY, n INTEGER UNIQUE, digest, data);
CREATE TABLE details(n INTEGER PRIMARY KEY, data);
CREATE TABLE classes(id INTEGER PRIMARY KEY, namespace, category, status, pinned, cites, hidden);
CREATE TABLE records(id INTEGER PRIMARY KEY, path TEXT UNIQUE, updated, stamp, version, title, description, labels);
CREATE INDEX recency ON records(updated, path);
CREATE VIRTUAL TABLE terms USING fts5(text, content='', contentless_delete=1, detail=none,
	tokenize=` + sqlite3.Quote("ascii tokenchars "+sqlite3.Quote(analysis.TermSymbols)) + `);
INSERT INTO terms(terms, rank) VALUES ('pgsz', 1000), ('hashsize', 8000000);
CREATE TABLE known(hash INTEGER PRIMARY KEY);
CREATE VIRTUAL TABLE vocabulary USING fts5(words, columnsize=0, detail=none, tokenize='trigram case_sensitive 1');
INSERT INTO vocabulary(vocabulary, rank) VALUES ('pgsz', 1000);`

var errDamaged = errors.New("the index is damaged")

// Damaged reports whether err means that the index must be [Index.Reset].
func Damaged(err error) bool {
	for _, target := range []error{
		errDamaged, sqlite3.CORRUPT, sqlite3.NOTADB, sqlite3.IOERR_DATA, sqlite3.IOERR_SHORT_READ,
		sqlite3.PROTOCOL, sqlite3.CONSTRAINT,
		sqlite3.ERROR, // our SQL is fixed, so a table is missing or the header is wrong
	} {
		if errors.Is(err, target) {
			return true
		}
	}
	return false
}

// A conn is a database connection that keeps its prepared statements.
type conn struct {
	*sqlite3.Conn
	stmts map[string]*sqlite3.Stmt
	// collect receives the argument of the SQL function of that name, which
	// returns its result. In a WHERE clause, it reads many rows in one step.
	collect func(int64) (stop bool)
}

func connect(ctx context.Context, uri string) (*conn, error) {
	db, err := sqlite3.OpenContext(sqlite3.WithMaxMemory(ctx, math.MaxInt32), uri)
	if err != nil {
		return nil, err
	}
	c := &conn{Conn: db, stmts: map[string]*sqlite3.Stmt{}}
	defer db.SetInterrupt(db.SetInterrupt(ctx))
	collect := func(result sqlite3.Context, arg ...sqlite3.Value) {
		if c.collect(arg[0].Int64()) {
			result.ResultBool(true)
		}
	}
	// Otherwise SQLite plans a range query anew for each value bound to it, and
	// FTS5 runs one for each term in each segment.
	_, err = db.Config(sqlite3.DBCONFIG_ENABLE_QPSG, true)
	err = errors.Join(
		err,
		db.BusyTimeout(24*time.Hour), // contexts end the wait
		fts5.Register(db),
		db.CreateFunction("collect", 1, sqlite3.DIRECTONLY, collect),
	)
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// connectMemory returns a database in memory, which holds what fill puts there.
func connectMemory(ctx context.Context, fill func(*conn) error) (*conn, error) {
	c, err := connect(ctx, ":memory:")
	if err != nil {
		return nil, err
	}
	if err := fill(c); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *conn) close() error {
	for _, stmt := range c.stmts {
		stmt.Close()
	}
	return c.Close()
}

// prepare returns a statement, which is compiled on first use.
func (c *conn) prepare(sql string) (stmt *sqlite3.Stmt, err error) {
	if stmt = c.stmts[sql]; stmt == nil {
		if stmt, _, err = c.PrepareFlags(sql, sqlite3.PREPARE_PERSISTENT); err == nil {
			c.stmts[sql] = stmt
		}
	}
	return stmt, c.explain(err)
}

// exec runs a statement to its first row or its end.
func (c *conn) exec(sql string, args ...any) error {
	return c.each(sql, func(*sqlite3.Stmt) bool { return false }, args...)
}

// each calls row for the rows of a query, for as long as it returns true.
func (c *conn) each(sql string, row func(*sqlite3.Stmt) bool, args ...any) error {
	stmt, err := c.prepare(sql)
	if err != nil {
		return err
	}
	for i, arg := range args {
		if err := bind(stmt, i+1, arg); err != nil {
			return c.explain(err)
		}
	}
	for more := true; more && stmt.Step(); {
		more = row(stmt)
	}
	err = stmt.Err()
	if reset := stmt.Reset(); err == nil {
		err = reset
	}
	return c.explain(err)
}

// explain names the index as the source of err, or the context if that ended.
func (c *conn) explain(err error) error {
	if err == nil {
		return nil
	}
	if ended := c.GetInterrupt().Err(); ended != nil {
		return ended
	}
	return fmt.Errorf("index: %w", err)
}

func bind(stmt *sqlite3.Stmt, param int, arg any) error {
	switch v := arg.(type) {
	case string:
		return stmt.BindText(param, v)
	case []byte:
		return stmt.BindBlob(param, v)
	case bool:
		return stmt.BindBool(param, v)
	case int:
		return stmt.BindInt(param, v)
	case int64:
		return stmt.BindInt64(param, v)
	case ID:
		return stmt.BindInt64(param, int64(v))
	}
	panic("index: cannot bind an argument of this type")
}
