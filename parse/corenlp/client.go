package corenlp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	attempts = 4

	// A token takes about 200 bytes of an answer.
	maxAnswerBytes = 16 << 20
)

// firstPause doubles after each attempt.
var firstPause = time.Second

type client struct {
	address string
	name    string // the address without its password and query, for messages
	http    *http.Client
}

func newClient(address *url.URL, timeout time.Duration) client {
	return client{
		address: address.String(),
		name:    address.Scheme + "://" + address.Host + address.EscapedPath(),
		http: &http.Client{
			Timeout: timeout,
			// The corpus goes only where the user said.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
}

// An answer is one sentence of the server's JSON.
type answer struct {
	Parse  string `json:"parse"`
	Tokens []struct {
		POS string `json:"pos"`
	} `json:"tokens"`
}

// annotate posts the text, and tries again after a fault that may pass.
func (c client) annotate(ctx context.Context, text string) ([]answer, error) {
	for attempt, pause := 1, firstPause; ; attempt, pause = attempt+1, 2*pause {
		answers, mayPass, err := c.post(ctx, text)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case !mayPass:
			return answers, err
		case attempt == attempts:
			return nil, fmt.Errorf("gave up after %d attempts: %w", attempts, err)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (c client) post(ctx context.Context, text string) (answers []answer, mayPass bool, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.address, strings.NewReader(text))
	if err != nil {
		return nil, false, withoutURL(err)
	}
	req.Header.Set("Content-Type", "text/plain; charset=utf-8")
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, true, withoutURL(err)
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswerBytes+1))
	switch status := resp.StatusCode; {
	case status != http.StatusOK:
		mayPass = status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
		return nil, mayPass, fmt.Errorf("status %d: %.300q", status, strings.TrimSpace(string(body)))
	case err != nil:
		return nil, true, fmt.Errorf("reading the answer: %w", err)
	case len(body) > maxAnswerBytes:
		return nil, false, fmt.Errorf("the answer is larger than the limit of %d bytes", maxAnswerBytes)
	}
	var document struct {
		Sentences []answer `json:"sentences"`
	}
	if err := json.Unmarshal(body, &document); err != nil {
		return nil, false, fmt.Errorf("the answer is not CoreNLP's JSON, and starts %.60q", body)
	}
	return document.Sentences, false, nil
}

// withoutURL drops the long address that net/http puts before a cause.
func withoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}
