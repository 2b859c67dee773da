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

	"github.com/cenkalti/backoff/v5"
)

const (
	attempts = 4

	// A token takes about 200 bytes of an answer.
	maxAnswerBytes = 16 << 20
)

// firstPause doubles after each attempt.
var firstPause = time.Second

// refuseRedirects sees to it that the corpus goes only where the user said.
func refuseRedirects(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

// An answer is one sentence of the server's JSON.
type answer struct {
	Parse  string `json:"parse"`
	Tokens []struct {
		POS string `json:"pos"`
	} `json:"tokens"`
}

// annotate posts the text, and tries again after a fault that may pass.
func (p *Parser) annotate(ctx context.Context, text string) ([]answer, error) {
	pauses := &backoff.ExponentialBackOff{InitialInterval: firstPause, Multiplier: 2, MaxInterval: time.Minute}
	return backoff.Retry(ctx, func() ([]answer, error) {
		answers, retryable, err := p.post(ctx, text)
		switch {
		case ctx.Err() != nil:
			return nil, backoff.Permanent(ctx.Err())
		case !retryable:
			return answers, backoff.Permanent(err)
		}
		// Retry returns this error only if it is that of the last attempt.
		return nil, fmt.Errorf("gave up after %d attempts: %w", attempts, err)
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(attempts), backoff.WithMaxElapsedTime(0))
}

func (p *Parser) post(ctx context.Context, text string) (answers []answer, retryable bool, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, p.address.String(), strings.NewReader(text))
	if err != nil {
		return nil, false, withoutURL(err)
	}
	req.Header.Set("Content-Type", "text/plain; charset=utf-8")
	resp, err := p.client.Do(req)
	if err != nil {
		return nil, true, withoutURL(err)
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswerBytes+1))
	switch status := resp.StatusCode; {
	case status != http.StatusOK:
		retryable = status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
		return nil, retryable, fmt.Errorf("status %d: %.300q", status, strings.TrimSpace(string(body)))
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
