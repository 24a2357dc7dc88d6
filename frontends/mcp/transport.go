package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/kioku/kioku/core/api"
)

// maxLine has room for the largest note with every byte escaped, as in \u003c.
const maxLine = 7 * api.MaxNote

// A lineTransport carries one message on each line. It differs from the SDK's
// own in two ways: a bad line gets an error and does not end the session, and
// the end of the input waits for the requests before it to be answered.
type lineTransport struct {
	in  io.Reader
	out io.Writer
}

func (t *lineTransport) Connect(context.Context) (mcp.Connection, error) {
	c := &lineConn{
		out:      t.out,
		messages: make(chan jsonrpc.Message),
		closed:   make(chan struct{}),
		pending:  map[jsonrpc.ID]bool{},
	}
	c.answered.L = &c.mu
	go c.receive(bufio.NewReader(t.in))
	return c, nil
}

type lineConn struct {
	messages chan jsonrpc.Message // closed once the input has ended and is answered
	readErr  error                // set before that
	closed   chan struct{}

	writing sync.Mutex
	out     io.Writer

	mu       sync.Mutex
	pending  map[jsonrpc.ID]bool // requests that await a response; nil once closed
	answered sync.Cond
}

func (c *lineConn) receive(in *bufio.Reader) {
	defer close(c.messages)
	for c.readErr == nil {
		var line []byte
		line, c.readErr = c.readLine(in)
		if msg := c.accept(line); msg != nil {
			select {
			case c.messages <- msg:
				// Serve it on this thread, rather than block in a read and wait for another to wake.
				runtime.Gosched()
			case <-c.closed:
			}
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.pending) > 0 {
		c.answered.Wait()
	}
}

// readLine returns the next line. It refuses one that is too long, without
// holding it, and returns none.
func (c *lineConn) readLine(in *bufio.Reader) ([]byte, error) {
	var parts [][]byte
	part, err := in.ReadSlice('\n')
	for size := len(part); errors.Is(err, bufio.ErrBufferFull) && size <= maxLine; size += len(part) {
		parts = append(parts, bytes.Clone(part))
		part, err = in.ReadSlice('\n')
	}
	parts = append(parts, part)
	if !errors.Is(err, bufio.ErrBufferFull) {
		return bytes.Join(parts, nil), err
	}
	var o outline
	for _, part := range parts {
		o.add(part)
	}
	for errors.Is(err, bufio.ErrBufferFull) {
		part, err = in.ReadSlice('\n')
		o.add(part)
	}
	c.refuse(o.id(), jsonrpc.CodeInvalidRequest, fmt.Sprintf("error[%s]: the message is over %d MiB; a note's limit is %d MiB",
		api.TooLarge, maxLine>>20, api.MaxNote>>20))
	return nil, err
}

// accept returns the message on a line, or nil if the line is blank or refused.
func (c *lineConn) accept(line []byte) jsonrpc.Message {
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
	if len(line) == 0 {
		return nil
	}
	msg, err := jsonrpc.DecodeMessage(line)
	if err != nil {
		// The decoder's own error quotes the line, which may hold a secret.
		var o outline
		o.add(line)
		if json.Valid(line) {
			c.refuse(o.id(), jsonrpc.CodeInvalidRequest, "the line is not one JSON-RPC 2.0 message")
		} else {
			c.refuse(o.id(), jsonrpc.CodeParseError, "the line is not JSON")
		}
		return nil
	}
	// A subscription is answered only when the session ends.
	if req, ok := msg.(*jsonrpc.Request); ok && req.IsCall() && req.Method != "subscriptions/listen" {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.pending != nil {
			c.pending[req.ID] = true
		}
	}
	return msg
}

func (c *lineConn) refuse(id json.RawMessage, code int, message string) {
	// If the output is broken, the next response ends the session.
	_ = c.writeLine(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s}}`, id, code, quoted(message)))
}

func (c *lineConn) writeLine(line []byte) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	_, err := c.out.Write(append(line, '\n'))
	return err
}

func (c *lineConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case msg, ok := <-c.messages:
		if !ok {
			return nil, c.readErr
		}
		return msg, nil
	case <-c.closed:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *lineConn) Write(_ context.Context, msg jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(msg)
	if err == nil {
		err = c.writeLine(line)
	}
	if res, ok := msg.(*jsonrpc.Response); ok {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.pending, res.ID)
		c.answered.Signal()
	}
	return err
}

func (c *lineConn) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pending != nil {
		c.pending = nil
		close(c.closed)
		c.answered.Signal()
	}
	return nil
}

func (c *lineConn) SessionID() string { return "" }

// An outline is a JSON object with its nested values emptied. It finds the id
// of a message that is too large or too deep to decode, so that the client is
// not left waiting. Clients put the id before or after the parameters.
type outline struct {
	top               []byte
	depth             int
	inString, escaped bool
}

func (o *outline) add(data []byte) {
	const most = 4 << 10
	for _, b := range data {
		before := o.depth
		switch {
		case o.escaped:
			o.escaped = false
		case b == '"':
			o.inString = !o.inString
		case o.inString:
			o.escaped = b == '\\'
		case b == '{', b == '[':
			o.depth++
		case b == '}', b == ']':
			o.depth--
		}
		if min(before, o.depth) <= 1 && len(o.top) < most {
			o.top = append(o.top, b)
		}
	}
}

// id returns the message's id, or null.
func (o *outline) id() json.RawMessage {
	var msg struct{ ID json.RawMessage }
	if json.Unmarshal(o.top, &msg) != nil || msg.ID == nil {
		return json.RawMessage("null")
	}
	return msg.ID
}
