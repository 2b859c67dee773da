// Package corenlp parses with a Stanford CoreNLP server that the user runs. The server gets our
// tokens, one sentence a line, and its trees are brought to the scheme of all others.
package corenlp

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/parse"
	"github.com/phrasemill/phrasemill/syntax"
)

// DefaultTimeout leaves the PCFG time for the longest sentence, whose cost is cubic in its length.
const DefaultTimeout = 5 * time.Minute

// A batch stays far below the 100,000 characters that a server takes by default.
const (
	batchTokens  = 800
	maxWordBytes = 100
)

// Config says which server to ask, and how.
type Config struct {
	// URL is the server's address, such as http://127.0.0.1:9000. There is no default. It may hold
	// a user and password, and CoreNLP properties as its query.
	URL string

	// Model is the parser model's path on the server, or "" for the server's own choice.
	Model string

	// Timeout bounds one request. Zero means DefaultTimeout.
	Timeout time.Duration
}

// Parser is a parse.Parser that asks a server. Each call to Parse has one request open at a time.
type Parser struct {
	address     *url.URL
	client      *http.Client
	fingerprint string
}

var _ parse.Parser = (*Parser)(nil)

// probes are ambiguous on purpose, so that two models are unlikely to parse them all alike.
var probes = []string{
	"i saw her duck near the old bank with a telescope",
	"What kind of time flies like an arrow , and why do n't we know ?",
	"The complex houses married and single soldiers and their families .",
	"how much rain did the well-known town get in 1990 compared to last year ?",
	"Visiting relatives who book flights late can upset more people than you think .",
	"Prices fell ( by 3 % ) to $ 40 a share after the board said it would cut costs , sell plants and borrow .",
}

// New checks that the server parses, which also makes it load its models. A server does not tell
// which those are, so the fingerprint is taken from its trees for a few fixed sentences.
func New(ctx context.Context, config Config) (*Parser, error) {
	if config.Timeout < 0 {
		return nil, fault.Inputf("the time-out for CoreNLP is negative")
	}
	config.Timeout = cmp.Or(config.Timeout, DefaultTimeout)
	address, properties, err := endpoint(config)
	if err != nil {
		return nil, err
	}
	p := &Parser{address: address, client: &http.Client{Timeout: config.Timeout, CheckRedirect: refuseRedirects}}
	sentences := make([][]string, len(probes))
	for i, probe := range probes {
		sentences[i] = strings.Fields(probe)
	}
	trees, err := p.Parse(ctx, sentences)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(fmt.Append(nil, properties, trees))
	p.fingerprint = fmt.Sprintf("corenlp/1/%x", sum[:16])
	return p, nil
}

// endpoint returns the address to post to, and those of its properties that bear on the trees.
func endpoint(config Config) (*url.URL, string, error) {
	if config.URL == "" {
		return nil, "", fault.Inputf("parsing with CoreNLP needs the URL of a server")
	}
	address, err := url.Parse(config.URL)
	if err != nil || (address.Scheme != "http" && address.Scheme != "https") || address.Hostname() == "" {
		// The text is not quoted, since it may hold a password.
		return nil, "", fault.Inputf("the URL of the CoreNLP server must have the form http://HOST:PORT")
	}
	query := address.Query()
	for name, value := range map[string]string{
		"annotators":          "tokenize,ssplit,pos,parse",
		"tokenize.whitespace": "true",
		"ssplit.eolonly":      "true",
		"parse.buildgraphs":   "false",
		"outputFormat":        "json",
	} {
		query.Set(name, value)
	}
	if config.Model != "" {
		query.Set("parse.model", config.Model)
	}
	query.Del("timeout")
	if query.Has("pipelineLanguage") {
		if err := repeatInProperties(query); err != nil {
			return nil, "", err
		}
	}
	properties := query.Encode()
	query.Set("timeout", strconv.FormatInt(config.Timeout.Milliseconds(), 10))
	address.RawQuery = query.Encode()
	return address, properties, nil
}

// repeatInProperties repeats a query's parameters in "properties". A language's own settings, which would run
// all its annotators, prevail over plain parameters but not over those.
func repeatInProperties(query url.Values) error {
	properties := map[string]any{}
	given := cmp.Or(query.Get("properties"), "{}")
	if json.Unmarshal([]byte(given), &properties) != nil || properties == nil {
		return fault.Inputf("the properties in the URL of the CoreNLP server must be a JSON object")
	}
	query.Del("properties")
	for name := range query {
		properties[name] = query.Get(name)
	}
	data, err := json.Marshal(properties)
	query.Set("properties", url.QueryEscape(string(data))) // The server decodes it twice.
	return err
}

// Fingerprint names the server's settings and behaviour, but not its address.
func (p *Parser) Fingerprint() string { return p.fingerprint }

// Parse returns one tree for each sentence. Where CoreNLP finds no parse, its tree is flat, under X.
func (p *Parser) Parse(ctx context.Context, sentences [][]string) ([]*syntax.Tree, error) {
	for i, words := range sentences {
		if err := parse.CheckLength(len(words)); err != nil {
			return nil, fmt.Errorf("sentence %d: %w", i+1, err)
		}
	}
	trees := make([]*syntax.Tree, 0, len(sentences))
	for len(sentences) > 0 {
		n, tokens := 0, 0
		for ; n < len(sentences) && tokens+len(sentences[n]) <= batchTokens; n++ {
			tokens += len(sentences[n])
		}
		batch, err := p.parseBatch(ctx, sentences[:n])
		if err != nil {
			// The address is given without its password and query.
			server := p.address.Scheme + "://" + p.address.Host + p.address.EscapedPath()
			return nil, fmt.Errorf("CoreNLP at %s: %w", server, err)
		}
		trees = append(trees, batch...)
		sentences = sentences[n:]
	}
	return trees, nil
}

func (p *Parser) parseBatch(ctx context.Context, sentences [][]string) ([]*syntax.Tree, error) {
	answers, err := p.annotate(ctx, request(sentences))
	if err != nil {
		return nil, err
	}
	if len(answers) != len(sentences) {
		return nil, fmt.Errorf("%d sentences were sent and %d came back", len(sentences), len(answers))
	}
	trees := make([]*syntax.Tree, len(sentences))
	for i, answer := range answers {
		trees[i], err = answer.tree(sentences[i])
		if err != nil {
			return nil, fmt.Errorf("the tree for %.60q: %w", strings.Join(sentences[i], " "), err)
		}
	}
	return trees, nil
}

// tree returns the answer's tree with our words as its leaves.
func (a answer) tree(words []string) (*syntax.Tree, error) {
	tree, err := syntax.ParseTree(a.Parse)
	if err != nil {
		return nil, err
	}
	leaves := tree.Leaves()
	if len(leaves) != len(words) {
		return nil, fmt.Errorf("it has %d words instead of %d", len(leaves), len(words))
	}
	for i, leaf := range leaves {
		leaf.Word = syntax.Escape(words[i])
		if (leaf.Label == "X" || leaf.Label == "XX") && len(a.Tokens) == len(words) && isLabel(a.Tokens[i].POS) {
			leaf.Label = a.Tokens[i].POS
		}
		if leaf.Label == "HYPH" {
			leaf.Label = ":" // Normalize would join the tokens around a HYPH.
		}
	}
	tree = tree.Normalize()
	if tree == nil || len(tree.Leaves()) != len(words) {
		return nil, errors.New("it marks words as traces")
	}
	return tree, nil
}

func isLabel(tag string) bool { return tag != "" && !strings.ContainsAny(tag, "() \t\r\n") }
