package shardtest

import "syscall"

// Disk is a writer that fills up after Room bytes.
type Disk struct{ Room int }

func (d *Disk) Write(p []byte) (int, error) {
	n := min(len(p), d.Room)
	d.Room -= n
	if n < len(p) {
		return n, syscall.ENOSPC
	}
	return n, nil
}
