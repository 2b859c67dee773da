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

// quantile is in milliseconds.
func (t timing) quantile(q float64) float64 {
	return 1000 * t.latencies[int(math.Ceil(q*float64(len(t.latencies))))-1].Seconds()
}

func (t timing) latency() string {
	return fmt.Sprintf("median %.2f ms, 99th percentile %.2f ms", t.quantile(0.5), t.quantile(0.99))
}

// middle returns the round of the median time.
func middle(rounds []timing) timing {
	slices.SortFunc(rounds, func(a, b timing) int { return cmp.Compare(a.wall, b.wall) })
	return rounds[len(rounds)/2]
}

// drive shares n requests among clients, each of which sends its next when it has an answer.
func drive(clients, n int, ask func(client, i int) error) (timing, error) {
	t, start := timing{latencies: make([]time.Duration, n)}, time.Now()
	var next atomic.Int64
	var group errgroup.Group
	for client := range clients {
		group.Go(func() error {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				sent := time.Now()
				if err := ask(client, i); err != nil {
					return err
				}
				t.latencies[i] = time.Since(sent)
			}
			return nil
		})
	}
	err := group.Wait()
	t.wall = time.Since(start)
	slices.Sort(t.latencies)
	return t, err
}

// served is a process of 'phrasemill serve', with its log going to a file.
type served struct {
	cmd     *exec.Cmd
	address string
}

func (b *bench) startServer(ctx context.Context, args ...string) (*served, error) {
	log, err := os.Create(b.path("serve.log"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	cmd := exec.CommandContext(ctx, b.binary, append([]string{"serve", "--json", "--addr", "127.0.0.1:0"}, args...)...)
	cmd.Stderr = log
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	var printed struct{ URL, Error string }
	if err := json.NewDecoder(stdout).Decode(&printed); printed.URL == "" {
		return nil, fmt.Errorf("%s: %s: %w", cmd, printed.Error, errors.Join(err, cmd.Wait()))
	}
	return &served{cmd, strings.TrimPrefix(printed.URL, "http://")}, nil
}

func (s *served) stop() error {
	return errors.Join(s.cmd.Process.Signal(syscall.SIGTERM), s.cmd.Wait())
}

// post sends the bodies over one kept connection for each client. The clients share the server's cores,
// so they do without http.Client and its two goroutines for each connection.
func (s *served) post(path string, clients int, bodies [][]byte) (timing, error) {
	conns := make([]*bufio.ReadWriter, clients)
	for i := range conns {
		conn, err := net.Dial("tcp", s.address)
		if err != nil {
			return timing{}, err
		}
		defer func() { _ = conn.Close() }()
		conns[i] = bufio.NewReadWriter(bufio.NewReader(conn), bufio.NewWriter(conn))
	}
	answers := make([][]byte, len(bodies))
	t, err := drive(clients, len(bodies), func(client, i int) error {
		conn := conns[client]
		// Flush returns the error of this write.
		_, _ = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s",
			path, s.address, len(bodies[i]), bodies[i])
		if err := conn.Flush(); err != nil {
			return err
		}
		response, err := http.ReadResponse(conn.Reader, nil)
		if err != nil {
			return err
		}
		if answers[i], err = io.ReadAll(response.Body); err == nil && response.StatusCode != http.StatusOK {
			err = fmt.Errorf("%.200s gives status %d: %s", bodies[i], response.StatusCode, answers[i])
		}
		return errors.Join(err, response.Body.Close())
	})
	t.answers = answers
	return t, err
}
