package clustertest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/phrasemill/phrasemill/internal/cluster"
	"github.com/phrasemill/phrasemill/internal/cluster/blobstore"
	"github.com/phrasemill/phrasemill/internal/cluster/remote"
)

// Server is Temporal or the S3 server.
type Server struct {
	*Process
	Address string
	command []string
	ready   func(context.Context) error
}

// freePorts returns the first of eight free ports, below those that the system hands out.
func freePorts() int {
	for {
		first, free := 10000+8*rand.IntN(2500), 0
		for ; free < 8; free++ {
			listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", first+free))
			if err != nil || listener.Close() != nil {
				break
			}
		}
		if free == 8 {
			return first
		}
	}
}

func newServer(repository, kind, dir string) *Server {
	port := strconv.Itoa(freePorts())
	script := filepath.Join(repository, "scripts", "cluster-servers.sh")
	return &Server{Address: "127.0.0.1:" + port, command: []string{script, kind, dir, port}}
}

// Restart kills the server, if it runs, and starts it again with its state.
func (s *Server) Restart(ctx context.Context) (err error) {
	s.Kill()
	s.Process, err = Start("bash", s.command...)
	if err != nil {
		return err
	}
	err = s.Await(func() error { return s.ready(ctx) })
	if err != nil {
		s.Kill()
	}
	return err
}

// Kill ends the server as a power cut would.
func (s *Server) Kill() {
	if s.Process != nil {
		s.Stop(syscall.SIGKILL)
	}
}

// Temporal starts a Temporal server that keeps its state in dir.
func Temporal(ctx context.Context, repository, dir string) (*Server, error) {
	s := newServer(repository, "temporal", dir)
	s.ready = func(ctx context.Context) error {
		client, err := cluster.Dial(ctx, cluster.Config{Address: s.Address, Namespace: "default", Queue: "probe"})
		if err == nil {
			client.Close()
		}
		return err
	}
	return s, s.Restart(ctx)
}

// S3 starts an S3 server that keeps its objects in dir. UseMadeUpKeys comes first.
func S3(ctx context.Context, repository, dir string) (*Server, error) {
	s := newServer(repository, "s3", dir)
	s.ready = func(ctx context.Context) error {
		store, err := blobstore.Open(ctx, s.URL("probe"))
		if err != nil {
			return err
		}
		// One of a new server's first writes may wait for its volumes.
		for i := 0; i < 10 && err == nil; i++ {
			err = remote.WriteFile(ctx, store, "probe", make([]byte, 1<<16))
		}
		return err
	}
	return s, s.Restart(ctx)
}

// URL returns the location of a prefix in the S3 server's bucket.
func (s *Server) URL(prefix string) string {
	return "s3://phrasemill/" + prefix + "?endpoint=http://" + s.Address
}
