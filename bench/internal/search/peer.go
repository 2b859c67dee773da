package search

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const script = "bench/peers/search.py"

type peerReport struct {
	Version        string
	Cdist, Matcher [2]Times
	Answers        []peerAnswer
}

type peerAnswer struct {
	Distance float64
	Keys     []int
}

func (w *workload) askPeer(ctx context.Context, python, work string) (*peerReport, error) {
	var queries []string
	for _, row := range w.queries {
		queries = append(queries, row.Key)
	}
	keysFile, queriesFile := filepath.Join(work, w.by.String()+"-keys.txt"), filepath.Join(work, w.by.String()+"-queries.txt")
	if err := errors.Join(
		os.MkdirAll(work, 0o777),
		os.WriteFile(keysFile, []byte(strings.Join(w.keys, "\n")), 0o666),
		os.WriteFile(queriesFile, []byte(strings.Join(queries, "\n")), 0o666),
	); err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, python, script, keysFile, queriesFile)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	var report peerReport
	if err == nil {
		err = json.Unmarshal(out, &report)
	}
	if err != nil {
		return nil, fmt.Errorf("running %s %s: %w", python, script, err)
	}
	return &report, nil
}
