package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

// timing is one pass over a workload.
type timing struct {
	wall      time.Duration
	latencies []time.Duration // sorted
	answers   [][]byte
}

// quantile returns a latency in milliseconds.
func (t timing) quantile(q float64) float64 {
	return 1000 * t.latencies[int(math.Ceil(q*float64(len(t.latencies))))-1].Seconds()
}

func (t timing) latency() string {
	return fmt.Sprintf("median %.2f ms, 99th percentile %.2f ms", t.quantile(0.5), t.quantile(0.99))
}

// median returns the round of the median time.
func median(rounds []timing) timing {
	slices.SortFunc(rounds, func(a, b timing) int { return cmp.Compare(a.wall, b.wall) })
	return rounds[len(rounds)/2]
}

// drive shares n requests among clients, each of which sends its next when it has an answer.
func drive(clients, n int, ask func(client, i int)) timing {
	t := timing{latencies: make([]time.Duration, n)}
	var next atomic.Int64
	var group errgroup.Group
	start := time.Now()
	for client := range clients {
		askAll := func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				sent := time.Now()
				ask(client, i)
				t.latencies[i] = time.Since(sent)
			}
		}
		group.Go(func() error { return catch(askAll) })
	}
	check(group.Wait())
	t.wall = time.Since(start)
	slices.Sort(t.latencies)
	return t
}

// served is a process of 'phrasemill serve', with its log going to a file.
type served struct {
	cmd     *exec.Cmd
	address string
}

func (b *bench) startServer(ctx context.Context, args ...string) *served {
	log := must(os.Create(b.path("serve.log")))
	defer func() { _ = log.Close() }()
	cmd := exec.CommandContext(ctx, b.binary, append([]string{"serve", "--json", "--addr", "127.0.0.1:0"}, args...)...)
	cmd.Stderr = log
	stdout := must(cmd.StdoutPipe())
	check(cmd.Start())
	var printed struct{ URL, Error string }
	if err := json.NewDecoder(stdout).Decode(&printed); printed.URL == "" {
		failf("%s: %s: %w", cmd, printed.Error, errors.Join(err, cmd.Wait()))
	}
	return &served{cmd, strings.TrimPrefix(printed.URL, "http://")}
}

func (s *served) stop() {
	check(s.cmd.Process.Signal(syscall.SIGTERM))
	check(s.cmd.Wait())
}

// post sends the bodies over one kept connection for each client. The clients share the server's cores,
// so they do without http.Client and its two goroutines for each connection.
func (s *served) post(path string, clients int, bodies [][]byte) timing {
	conns := make([]*bufio.ReadWriter, clients)
	for i := range conns {
		conn := must(net.Dial("tcp", s.address))
		defer func() { _ = conn.Close() }()
		conns[i] = bufio.NewReadWriter(bufio.NewReader(conn), bufio.NewWriter(conn))
	}
	answers := make([][]byte, len(bodies))
	const request = "POST %s HTTP/1.1\r\nHost: %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s"
	t := drive(clients, len(bodies), func(client, i int) {
		conn := conns[client]
		must(fmt.Fprintf(conn, request, path, s.address, len(bodies[i]), bodies[i]))
		check(conn.Flush())
		response := must(http.ReadResponse(conn.Reader, nil))
		answers[i] = must(io.ReadAll(response.Body))
		check(response.Body.Close())
		if response.StatusCode != http.StatusOK {
			failf("%.200s gives status %d: %s", bodies[i], response.StatusCode, answers[i])
		}
	})
	t.answers = answers
	return t
}
