package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/progress"
)

const (
	attempts     = 4
	maxRedirects = 10
)

// safeETag keeps a server's answer from naming a path.
var safeETag = regexp.MustCompile(`^\w[\w-]{0,127}$`)

type client struct {
	endpoint, token string
	headTimeout     time.Duration
	stallTimeout    time.Duration
	pause           time.Duration // before the second attempt; it doubles after each
	log             *progress.Log
}

func newClient(home string, log *progress.Log) *client {
	token := os.Getenv("HF_TOKEN")
	if token == "" {
		saved, _ := os.ReadFile(cmp.Or(os.Getenv("HF_TOKEN_PATH"), filepath.Join(home, "token"))) // public models need none
		token = string(saved)
	}
	return &client{
		endpoint:     strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/"),
		token:        strings.TrimSpace(token),
		headTimeout:  seconds("HF_HUB_ETAG_TIMEOUT", 10),
		stallTimeout: seconds("HF_HUB_DOWNLOAD_TIMEOUT", 30),
		pause:        500 * time.Millisecond,
		log:          log,
	}
}

func seconds(variable string, otherwise float64) time.Duration {
	if n, err := strconv.ParseFloat(os.Getenv(variable), 64); err == nil && n > 0 {
		otherwise = min(n, 24*60*60)
	}
	return time.Duration(otherwise * float64(time.Second))
}

// transient is a failure that another attempt may not have.
type transient struct {
	error
	wait time.Duration // as the server asked
}

func (c *client) retry(ctx context.Context, try func() error) error {
	for attempt := 1; ; attempt++ {
		err := try()
		failure, again := errors.AsType[transient](err)
		switch {
		case err != nil && ctx.Err() != nil:
			return ctx.Err()
		case !again:
			return err
		case attempt == attempts:
			return fmt.Errorf("%w: %w", ErrUnreachable, failure.error)
		}
		c.log.Printf("%v; trying again", err)
		select {
		case <-time.After(max(c.pause<<(attempt-1), failure.wait)):
		case <-ctx.Done():
		}
	}
}

// send asks for a file from the given offset on. The token goes to the hub alone, not to the
// storage that it redirects to. A HEAD request stops at that redirect, which holds the metadata.
func (c *client) send(ctx context.Context, method, address string, offset int64) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil || request.URL.Host == "" {
		return nil, fault.Inputf("HF_ENDPOINT must be an address such as https://huggingface.co")
	}
	request.Header.Set("User-Agent", "phrasemill")
	request.Header.Set("Accept-Encoding", "identity")
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	if offset > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	web := http.Client{CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if len(via) >= maxRedirects || (method == http.MethodHead && next.Response.Header.Get("X-Linked-Etag") != "") {
			return http.ErrUseLastResponse
		}
		if next.URL.Host != request.URL.Host || next.URL.Scheme != request.URL.Scheme {
			next.Header.Del("Authorization")
		}
		return nil
	}}
	response, err := web.Do(request)
	if err != nil {
		return nil, transient{error: err}
	}
	if response.StatusCode == http.StatusTooManyRequests || response.StatusCode >= 500 {
		_ = response.Body.Close() // nothing was read
		wait, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		return nil, transient{fmt.Errorf("%s answers %s", request.URL.Host, response.Status), time.Duration(min(wait, 60)) * time.Second}
	}
	return response, nil
}

// remote is what the hub says of a file.
type remote struct {
	name, address string
	commit, etag  string
	size          int64 // -1 if not known
}

func (c *client) describe(ctx context.Context, repo, revision, name string) (remote, error) {
	address := func(revision string) string {
		return c.endpoint + (&url.URL{Path: "/" + repo + "/resolve/" + revision + "/" + name}).EscapedPath()
	}
	var response *http.Response
	err := c.retry(ctx, func() (err error) {
		ctx, cancel := context.WithTimeout(ctx, c.headTimeout)
		defer cancel()
		if response, err = c.send(ctx, http.MethodHead, address(revision), 0); err != nil {
			return err
		}
		return response.Body.Close()
	})
	if err != nil {
		return remote{}, err
	}
	switch status := response.StatusCode; {
	case status == http.StatusNotFound:
		return remote{}, absent{fault.Inputf("the hub has no %s for the model %s at %s: check the model's name", name, repo, revision)}
	case status >= 400:
		return remote{}, fault.Inputf("the hub answers %s for the model %s: check its name, and set HF_TOKEN if it is private or gated",
			response.Status, repo)
	}
	header := response.Header
	file := remote{
		name:   name,
		commit: header.Get("X-Repo-Commit"),
		etag:   strings.Trim(strings.TrimPrefix(cmp.Or(header.Get("X-Linked-Etag"), header.Get("ETag")), "W/"), `"`),
		size:   -1,
	}
	if size, err := strconv.ParseInt(header.Get("X-Linked-Size"), 10, 64); err == nil {
		file.size = size
	} else if response.StatusCode == http.StatusOK {
		file.size = response.ContentLength
	}
	if !commitID.MatchString(file.commit) || !safeETag.MatchString(file.etag) {
		return remote{}, fmt.Errorf("%w: %s does not answer as a hub does; check HF_ENDPOINT and any proxy", ErrUnreachable, response.Request.URL.Host)
	}
	file.address = address(file.commit)
	return file, nil
}
