package outdir

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/gofrs/flock"
)

// holder is the content of the lock's file.
type holder struct {
	Command string    `json:"command"`
	PID     int       `json:"pid"`
	Host    string    `json:"host"`
	Started time.Time `json:"started"`
}

// Lock makes the folder if need be and takes it for one command, or fails at once with the name of
// the process that has it. The system releases the lock however the process ends.
func (d Dir) Lock(command string) (unlock func(), err error) {
	if err := os.MkdirAll(string(d), 0o777); err != nil {
		return nil, err
	}
	path := d.join("lock")
	lock := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("locking %s: %w", path, err)
	}
	if !locked {
		return nil, fmt.Errorf("%s is in use by %s; wait for it to end", d, describeHolder(path))
	}
	host, _ := os.Hostname()
	// The note only serves another run's message, so a full disk must not keep gc from starting.
	if note, err := json.Marshal(holder{command, os.Getpid(), host, time.Now()}); err == nil {
		_ = os.WriteFile(path, append(note, '\n'), 0o666)
	}
	return func() {
		_ = os.Truncate(path, 0)
		_ = lock.Close()
	}, nil
}

// describeHolder reads the lock's note. It waits a little, since the holder writes that only once it has the lock.
func describeHolder(path string) string {
	var h holder
	_, err := backoff.Retry(context.Background(), func() (any, error) {
		note, _ := os.ReadFile(path) // A note that cannot be read is no JSON either.
		return nil, json.Unmarshal(note, &h)
	}, backoff.WithBackOff(backoff.NewConstantBackOff(10*time.Millisecond)), backoff.WithMaxTries(20))
	if err != nil {
		return "another run"
	}
	return fmt.Sprintf("another run: 'phrasemill %s', process %d on %s, started %s",
		h.Command, h.PID, h.Host, h.Started.Format(time.RFC3339))
}
