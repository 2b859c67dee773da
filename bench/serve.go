package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/phrasemill/phrasemill/generate"
	"github.com/phrasemill/phrasemill/index"
	"github.com/phrasemill/phrasemill/internal/server"
	"github.com/phrasemill/phrasemill/parse/english"
	"github.com/phrasemill/phrasemill/sse"
	"github.com/phrasemill/phrasemill/syntax"
)

const (
	serveClients = 64
	serveRounds  = 3
)

// serve compares queries over HTTP with the same in process, and generation with batching and without.
func (b *bench) serve(ctx context.Context) error {
	build, err := b.qqpBuild(ctx)
	if err != nil {
		return err
	}
	text, err := os.ReadFile(b.qqp("test.tsv"))
	if err != nil {
		return err
	}
	var rows []generate.Request
	for _, line := range strings.Split(strings.TrimSpace(string(text)), "\n")[1:] {
		fields := strings.Split(line, "\t")
		rows = append(rows, generate.Request{Source: fields[0], Exemplar: fields[1]})
	}
	if err := b.serveQueries(ctx, build, rows); err != nil {
		return err
	}
	if *generationModel == "" {
		fmt.Println("generation is left out: name a model that takes an exemplar with -generation-model")
		return nil
	}
	return b.serveGeneration(ctx, rows[:4*serveClients])
}

// exemplarQuery is a query, and the same as a body.
type exemplarQuery struct {
	index.Query
	body []byte
}

// exemplarQueries returns three workloads: the sources, and their trees by each kind of key.
func exemplarQueries(ctx context.Context, rows []generate.Request) (workloads [3][]exemplarQuery, err error) {
	parser, err := english.NewParser()
	if err != nil {
		return workloads, err
	}
	for _, row := range rows {
		trees, err := parser.Parse(ctx, [][]string{syntax.Words(english.Tokenize(row.Source))})
		if err != nil {
			return workloads, err
		}
		for i, q := range []index.Query{{Sentence: row.Source}, {Tree: trees[0].String()}, {Tree: trees[0].String(), By: sse.POS}} {
			body, _ := json.Marshal(map[string]string{"sentence": q.Sentence, "tree": q.Tree, "by": q.By.String()})
			workloads[i] = append(workloads[i], exemplarQuery{q, body})
		}
	}
	return workloads, nil
}

func (b *bench) serveQueries(ctx context.Context, build string, rows []generate.Request) (err error) {
	workloads, err := exemplarQueries(ctx, rows)
	if err != nil {
		return err
	}
	x, err := index.Open(build, index.Options{})
	if err != nil {
		return err
	}
	defer func() { _ = x.Close() }()
	s, err := b.startServer(ctx, build)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.stop()) }()
	fmt.Printf("%d queries for %d keys each, from %d clients; the median of %d rounds\n", len(rows), index.DefaultK, serveClients, serveRounds)
	for i, name := range []string{"sentence", "tree", "tree by POS"} {
		fmt.Printf("%s:\n", name)
		if err := compareQueries(ctx, x, s, workloads[i]); err != nil {
			return err
		}
	}
	return nil
}

func compareQueries(ctx context.Context, x *index.Index, s *served, queries []exemplarQuery) error {
	var bodies, batches [][]byte
	for _, q := range queries {
		bodies = append(bodies, q.body)
	}
	for part := range slices.Chunk(bodies, server.MaxBatch) {
		batches = append(batches, fmt.Appendf(nil, `{"requests":[%s]}`, bytes.Join(part, []byte(","))))
	}
	want := make([]index.Answer, len(queries))
	ways := []func() (timing, error){
		func() (timing, error) {
			return drive(serveClients, len(queries), func(_, i int) (err error) { want[i], err = x.Query(ctx, queries[i].Query); return err })
		},
		func() (timing, error) { return s.post("/v1/exemplars", serveClients, bodies) },
		func() (timing, error) { return s.post("/v1/exemplars/batch", serveClients, batches) },
		func() (timing, error) { return s.post("/v1/exemplars", 1, bodies) },
	}
	// The ways take turns, so that a change in the machine's speed falls on all alike.
	rounds := make([][]timing, len(ways))
	for range serveRounds {
		for i, way := range ways {
			t, err := way()
			if err != nil {
				return err
			}
			rounds[i] = append(rounds[i], t)
		}
	}
	local, many, batched, one := middle(rounds[0]), middle(rounds[1]), middle(rounds[2]), middle(rounds[3])
	for i, body := range many.answers {
		var got index.Answer
		if err := json.Unmarshal(body, &got); err != nil || !reflect.DeepEqual(got, want[i]) {
			return fmt.Errorf("%s gives %s over HTTP, and %v in process", bodies[i], body, want[i])
		}
	}
	if bytes.Contains(bytes.Join(batched.answers, nil), []byte(`"code":`)) {
		return errors.New("a query of a batch failed")
	}
	rate := func(t timing) float64 { return float64(len(queries)) / t.wall.Seconds() }
	fmt.Printf("  in process            %6.0f a second\n", rate(local))
	fmt.Printf("  HTTP                  %6.0f a second, %.2f of that (target 0.5); %s\n", rate(many), rate(many)/rate(local), many.latency())
	fmt.Printf("  HTTP, batches of %d  %6.0f a second, %.2f of that\n", server.MaxBatch, rate(batched), rate(batched)/rate(local))
	fmt.Printf("  HTTP, one client      %6.0f a second; %s\n", rate(one), one.latency())
	return nil
}

func (b *bench) serveGeneration(ctx context.Context, rows []generate.Request) error {
	bodies := make([][]byte, len(rows))
	for i, row := range rows {
		bodies[i], _ = json.Marshal(row)
	}
	fmt.Printf("generation, %d sentences at beam %d:\n", len(rows), generate.DefaultBeam)
	var runs []timing
	for _, size := range []int{1, server.DefaultModelBatch} {
		s, err := b.startServer(ctx, "--model", *generationModel, "--batch-size", strconv.Itoa(size), "--timeout", "10m")
		if err != nil {
			return err
		}
		// The lone client also warms the model up.
		one, err := s.post("/v1/paraphrases", 1, bodies[:16])
		var many timing
		if err == nil {
			many, err = s.post("/v1/paraphrases", serveClients, bodies)
		}
		if err := errors.Join(err, s.stop()); err != nil {
			return err
		}
		fmt.Printf("  --batch-size %-2d  %d clients: %.1f a second; %s; one client: median %.0f ms\n",
			size, serveClients, float64(len(rows))/many.wall.Seconds(), many.latency(), one.quantile(0.5))
		runs = append(runs, many)
	}
	for i := range rows {
		var alone, batched generate.Result
		if err := errors.Join(json.Unmarshal(runs[0].answers[i], &alone), json.Unmarshal(runs[1].answers[i], &batched)); err != nil {
			return err
		}
		if a, b := alone.Paraphrases[0].Text, batched.Paraphrases[0].Text; a != b {
			return fmt.Errorf("%q gives %q alone, and %q in a batch", rows[i].Source, a, b)
		}
	}
	fmt.Printf("  batching gives %.2f times the throughput, and the same paraphrases\n", runs[0].wall.Seconds()/runs[1].wall.Seconds())
	return nil
}
