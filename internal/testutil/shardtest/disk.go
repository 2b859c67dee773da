package shardtest

import "syscall"

// Disk is a writer that fills up after Room bytes.
type Disk struct{ Room int }

func (d *Disk) Write(p []byte) (int, error) {
	n := min(len(p), d.Room)
	if d.Room -= n; n < len(p) {
		return n, syscall.ENOSPC
	}
	return n, nil
}
