// Package chat asks a server that has OpenAI's API for chat completions.
package chat

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/phrasemill/phrasemill/internal/progress"
)

const (
	attempts = 6
	// timeout allows for a model on a CPU, behind other requests.
	timeout = 5 * time.Minute
	// A server that asks for a longer pause than maxPause ends the run, which can be resumed.
	maxPause     = 10 * time.Minute
	maxBodyBytes = 1 << 20
)

// ErrRefused is wrapped by the error for a request that the server will not take, though it may take others.
var ErrRefused = errors.New("the server refused the request")

// Client is safe for concurrent use.
type Client struct {
	address    *url.URL
	model, key string
	web        http.Client
	log        *progress.Log
}

// New takes a server's address, with or without /v1 or the whole route. The model and the key may be empty.
func New(address, model, key string, log *progress.Log) (*Client, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return nil, errors.New("it must be an address such as http://127.0.0.1:8080/v1")
	}
	const route = "/chat/completions"
	parsed.Path = cmp.Or(strings.TrimSuffix(strings.TrimRight(parsed.Path, "/"), route), "/v1") + route
	// A redirect would take the user's sentences to a host that the user did not name.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{parsed, model, strings.TrimSpace(key), http.Client{Timeout: timeout, CheckRedirect: stay}, log}, nil
}

// Request is an instruction, and the user's text that it is about.
type Request struct {
	Instruction, Text string
	MaxTokens         int
	Seed              int64
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// Complete returns the server's answer, without a last line that the limit on tokens has cut. It tries again after a failure that may pass.
func (c *Client) Complete(ctx context.Context, r Request) (string, error) {
	body, err := json.Marshal(struct {
		Model     string    `json:"model,omitempty"`
		Messages  []message `json:"messages"`
		MaxTokens int       `json:"max_completion_tokens"`
		Seed      int64     `json:"seed"`
	}{c.model, []message{{"system", r.Instruction}, {"user", r.Text}}, r.MaxTokens, r.Seed})
	if err != nil {
		return "", err
	}
	var last error
	attempt := func() (string, error) {
		var answer string
		var pause time.Duration
		answer, pause, last = c.post(ctx, body)
		if last != nil && pause > 0 {
			return "", &backoff.RetryAfterError{Duration: pause}
		}
		return answer, last
	}
	answer, _ := backoff.Retry(ctx, attempt, backoff.WithMaxTries(attempts), backoff.WithMaxElapsedTime(0),
		backoff.WithNotify(func(_ error, pause time.Duration) {
			c.log.Printf("%v; trying again in %v", last, pause.Round(100*time.Millisecond))
		}))
	return answer, cmp.Or(ctx.Err(), last)
}

// post makes one attempt. It returns the pause that the server asks for, if any.
func (c *Client) post(ctx context.Context, body []byte) (answer string, pause time.Duration, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.address.String(), bytes.NewReader(body))
	if err != nil {
		return "", 0, backoff.Permanent(err)
	}
	request.Header.Set("Content-Type", "application/json")
	if c.key != "" {
		request.Header.Set("Authorization", "Bearer "+c.key)
	}
	response, err := c.web.Do(request)
	if err != nil {
		// The whole address may hold a secret.
		return "", 0, fmt.Errorf("%s: %w", c.address.Host, errors.Unwrap(err))
	}
	defer func() { _ = response.Body.Close() }() // It was only read.
	data, err := io.ReadAll(io.LimitReader(response.Body, maxBodyBytes))
	if err != nil {
		return "", 0, fmt.Errorf("%s: %w", c.address.Host, err)
	}
	if response.StatusCode != http.StatusOK {
		pause, err = c.failure(response, data)
		return "", pause, err
	}
	var completion struct {
		Choices []struct {
			Message      message
			FinishReason string `json:"finish_reason"`
		}
	}
	if json.Unmarshal(data, &completion) != nil || completion.Choices == nil {
		return "", 0, fmt.Errorf("%s answers with no chat completion: %.100q", c.address.Host, c.withoutKey(data))
	}
	for _, choice := range completion.Choices {
		text := choice.Message.Content
		if choice.FinishReason == "length" {
			text = text[:strings.LastIndexByte(text, '\n')+1]
		}
		answer += text + "\n"
	}
	return answer, 0, nil
}

func (c *Client) failure(response *http.Response, body []byte) (pause time.Duration, err error) {
	err = fmt.Errorf("%s answers %d: %.300q", c.address.Host, response.StatusCode, c.withoutKey(body))
	switch status := response.StatusCode; {
	case status == http.StatusBadRequest, status == http.StatusRequestEntityTooLarge, status == http.StatusUnprocessableEntity:
		return 0, backoff.Permanent(fmt.Errorf("%w: %w", ErrRefused, err))
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return 0, backoff.Permanent(fmt.Errorf("%w; check the key in $OPENAI_API_KEY", err))
	case status != http.StatusTooManyRequests && status != http.StatusRequestTimeout && status < 500:
		return 0, backoff.Permanent(err)
	}
	pause = retryAfter(response.Header.Get("Retry-After"))
	if pause > maxPause {
		return 0, backoff.Permanent(fmt.Errorf("%w, and asks to wait %v; run again then", err, pause.Round(time.Second)))
	}
	return pause, err
}

// retryAfter reads both forms of the header: seconds, and a date.
func retryAfter(value string) time.Duration {
	if seconds, err := strconv.ParseFloat(value, 64); err == nil {
		return time.Duration(min(seconds, 1e9) * float64(time.Second))
	}
	date, _ := http.ParseTime(value) // The zero time is long past.
	return time.Until(date)
}

// withoutKey is needed because some servers repeat a wrong key in their message.
func (c *Client) withoutKey(body []byte) string {
	if c.key == "" {
		return string(body)
	}
	return strings.ReplaceAll(string(body), c.key, "KEY")
}
