package outdir

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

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
	if locked, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("locking %s: %w", path, err)
	} else if !locked {
		return nil, errors.Join(fmt.Errorf("%s is in use by %s; wait for it to end", d, describeHolder(path)), lock.Close())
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

func describeHolder(path string) string {
	// The holder writes its note just after it has the lock.
	for range 20 {
		var h holder
		if note, err := os.ReadFile(path); err == nil && json.Unmarshal(note, &h) == nil {
			return fmt.Sprintf("another run: 'phrasemill %s', process %d on %s, started %s", h.Command, h.PID, h.Host, h.Started.Format(time.RFC3339))
		}
		time.Sleep(10 * time.Millisecond)
	}
	return "another run"
}
