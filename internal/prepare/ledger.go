package prepare

import (
	"encoding/json"

	"github.com/phrasemill/phrasemill/internal/builds/origins"
	"github.com/phrasemill/phrasemill/internal/builds/reasons"
	"github.com/phrasemill/phrasemill/shard"
)

// ledger counts the screened rows in the manifest, and writes where each came from or why it was left out.
type ledger struct {
	inputs   []*input
	manifest *shard.Manifest
	byInput  []shard.Counts

	rejectedFile, originsFile *buildFile
	rejected                  *json.Encoder
	origins                   *origins.Writer
}

func openLedger(dir string, inputs []*input, manifest *shard.Manifest) (_ *ledger, err error) {
	l := &ledger{inputs: inputs, manifest: manifest, byInput: make([]shard.Counts, len(inputs))}
	l.rejectedFile, err = createBuildFile(dir, shard.RejectedName)
	if err != nil {
		return nil, err
	}
	l.originsFile, err = createBuildFile(dir, origins.Name)
	if err != nil {
		l.rejectedFile.abandon()
		return nil, err
	}
	l.rejected = json.NewEncoder(l.rejectedFile)
	l.rejected.SetEscapeHTML(false)
	l.origins = origins.NewWriter(l.originsFile)
	return l, nil
}

// keep enters a row that goes to a split, which need not be that of its input.
func (l *ledger) keep(from origin, split string) error {
	in := l.inputs[from.input]
	if split == in.split {
		l.count(from, reasons.Kept)
	} else {
		l.count(from, reasons.SplitOff)
		reasons.Add(reasons.CountsOf(l.manifest, split), reasons.Kept)
	}
	return l.origins.Add(split, in.name(), from.line)
}

// leaveOut enters a row that is in no shard, and adds to the rejection where it is from.
func (l *ledger) leaveOut(from origin, rejection shard.Rejection) error {
	in := l.inputs[from.input]
	l.count(from, rejection.Reason)
	rejection.File, rejection.Line = in.name(), from.line
	rejection.Split, rejection.Corpus = in.split, in.partName
	return l.rejected.Encode(rejection)
}

func (l *ledger) count(from origin, fate string) {
	in := l.inputs[from.input]
	reasons.Add(reasons.CountsOf(l.manifest, in.split), fate)
	reasons.Add(&l.byInput[from.input], fate)
	if in.split == shard.Train && l.manifest.Corpora != nil {
		reasons.Add(&l.manifest.Corpora[in.part].Counts, fate)
	}
}

// close enters the ledger's files in the manifest. It warns of one day's bad file, which is too small a part of the
// corpus to fail a gate.
func (l *ledger) close(warn warner) error {
	for i, c := range l.byInput {
		name := l.inputs[i].name()
		switch {
		case c.Read == 0:
			warn("%s has no rows", name)
		case 2*c.Rejected > c.Read:
			warn("%d of the %d rows of %s were rejected", c.Rejected, c.Read, name)
		case c.Kept+c.SplitOff == 0:
			warn("none of the %d rows of %s was kept", c.Read, name)
		}
	}
	if err := l.origins.Flush(); err != nil {
		return err
	}
	for _, file := range []*buildFile{l.originsFile, l.rejectedFile} {
		entry, err := file.finish()
		if err != nil {
			return err
		}
		l.manifest.Files = append(l.manifest.Files, entry)
	}
	return nil
}

func (l *ledger) abandon() {
	l.rejectedFile.abandon()
	l.originsFile.abandon()
}
