package ingest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/phrasemill/phrasemill/internal/testutil/sharedtest"
	"github.com/phrasemill/phrasemill/syntax"
)

func TestPublishedLayoutsOfGroups(t *testing.T) {
	const (
		tapaco = "7\t501\t$1\t31;42\t\n7\t502\t$2\t31\t\n"
		flickr = "17.jpg#0\t$1\n17.jpg#1\t$2\n"
		coco   = `{"info":{"v":1},"images":[{"id":1,"file_name":"1.jpg"}],` +
			`"annotations":[{"image_id":1,"id":1,"caption":"$1"},{"image_id":1,"id":2,"caption":"$2"}]}`
	)
	manyImages := strings.Replace(coco, `[{"id"`, "["+strings.Repeat(`{"id":2,"file_name":"2.jpg"},`, 50000)+`{"id"`, 1)
	checkLayouts(t, []readCase{
		{name: "TaPaCo", content: "paraphrase_set_id,sentence_id,paraphrase,lists,tags,language\n1,501,$1,['31'],[''],en\n1,502,$2,['31'],[''],en\n", rows: bothWays},
		{name: "TaPaCo without a header", content: tapaco, refusal: "ingest.Options.Columns group=1,sentence=3"},
		{name: "TaPaCo as advised", content: tapaco, options: with("group=1,sentence=3"), rows: bothWays},
		{name: "TaPaCo by position", content: tapaco, options: with("group,-,sentence"), rows: bothWays},
		{name: "COCO", content: coco, rows: bothWays, says: `the list "annotations"`},
		{name: "COCO with many images", content: manyImages, rows: bothWays},
		{name: "Flickr", content: flickr, refusal: "ingest.Options.Columns group=1,sentence=2"},
		{name: "Flickr as advised", content: flickr, options: with("group=1,sentence=2"), rows: bothWays},
		{name: "other names", content: "lang,row,Set Name,text\nen,1,x,$1\nen,2,x,$2\n", refusal: "group=setname,sentence=text"},
		{name: "other names as advised", content: "lang,row,Set Name,text\nen,1,x,$1\nen,2,x,$2\n", options: with("group=setname,sentence=text"), rows: bothWays},
		{name: "a list a row", content: `{"file":"1.jpg","captions":["$1","$2"]}`, refusal: "Columns sentence=captions"},
		{name: "lists as advised", content: `[{"captions":["$1","$2"]},{"captions":["a","b"]}]`, options: with("sentence=captions"), rows: bothWays + " | a>b | b>a"},
		{
			name: "Parquet", rows: bothWays,
			content: parquetOf(expand(`[{"group":1,"sentence":"$1"},{"group":1,"sentence":"$2"}]`),
				field("group", arrow.PrimitiveTypes.Int64), field("sentence", stringType)),
		},
	})
}

func TestPairsOfGroups(t *testing.T) {
	const scattered = "group,sentence\n1,a\n2,x\n1,b\n3,alone\n2,y\n,lost\n1,\n1,c\n"
	dev := Options{Columns: "group=1,sentence=2", HeldOut: true}
	checkLayouts(t, []readCase{
		{name: "one", content: scattered, rows: "a>b | x>y | b>c | -alone>alone | y>x | !7 | !8 | c>a", says: "no other sentence"},
		{name: "all", content: scattered, options: Options{GroupPairs: "all"}, rows: "a>b | a>c | x>y | b>a | b>c | -alone>alone | y>x | !7 | !8 | c>a | c>b"},
		{name: "a number sign in a name", content: "group,sentence\nset#1,a\nset#2,b\n", rows: "-a>a | -b>b"},
		{name: "score", content: "group,sentence,score\n1,a,1\n1,b,0\n1,c,1\n", options: Options{MinScore: new(0.5)}, rows: "a>c | -b>b | c>a"},
		{name: "joined files", content: "group,sentence\n1,a\ngroup,sentence\n1,b\n", rows: "a>b | !3 | b>a"},
		{name: "too long", content: "group,sentence\n1,a\n1," + strings.Repeat("b ", 3000) + "\n1,c\n", rows: "a>c | !3 | c>a", says: "4 KiB"},
		{name: "too many for all", content: "group,sentence\n" + strings.Repeat("1,a\n", 1001), options: Options{GroupPairs: "all"}, refusal: "more than 1000 sentences"},
		{name: "pairs held out", content: "$1\t$2\n", options: dev, rows: onePair, says: "does not fit"},
		{name: "groups held out", content: "7\t$1\n7\t$2\n", options: dev, rows: bothWays},
		{name: "cut off.gz", content: gzipped(scattered)[:40], refusal: "cut off"},
	})
}

func scatteredGroups(rows int) string {
	random := rand.New(rand.NewPCG(3, 4))
	text := "group\tsentence\n"
	for i := range rows {
		text += fmt.Sprintf("%d\tThis is sentence %d.\n", random.IntN(100), i)
	}
	return text
}

func useSmallChunks(t *testing.T) {
	usual := sortChunk
	sortChunk = 16
	t.Cleanup(func() { sortChunk = usual })
}

func TestSortingOnDiskChangesNothing(t *testing.T) {
	input := single("a", scatteredGroups(500))
	want, _, _ := read(input, Options{GroupPairs: "all"})
	useSmallChunks(t)
	t.Setenv("TMPDIR", t.TempDir())
	got, _, err := read(input, Options{GroupPairs: "all"})
	if err != nil || len(got) < 2000 || !slices.Equal(got, want) {
		t.Errorf("got %d pairs, %v; want the same %d as in memory", len(got), err, len(want))
	}
	if left := must(os.ReadDir(os.TempDir())); len(left) > 0 {
		t.Errorf("files are left: %v", left)
	}
	t.Setenv("TMPDIR", os.DevNull)
	if _, _, err := read(input, Options{}); err == nil || !strings.Contains(err.Error(), "temporary folder") {
		t.Errorf("without a temporary folder: got %v", err)
	}
}

func TestStoppingInGroups(t *testing.T) {
	useSmallChunks(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	corpus := must(Open(ctx, single("a", scatteredGroups(2000)), Options{}))
	for row := range corpus.Rows(ctx) {
		if row.Line != 2 {
			t.Errorf("got %+v first", row)
		}
		break
	}
	var err error
	for _, err = range corpus.Rows(ctx) {
		cancel()
	}
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after the context was cancelled", err)
	}
}

func TestAppendedRowsChangeFewPairs(t *testing.T) {
	before, _, _ := read(single("a", scatteredGroups(1000)), Options{})
	after, _, _ := read(single("a", scatteredGroups(1010)), Options{})
	changed := 0
	for i, row := range before {
		if row != after[i] {
			changed++
		}
	}
	if changed == 0 || changed > 10 {
		t.Errorf("10 more rows changed %d of %d pairs", changed, len(before))
	}
}

func TestNoPairCrossesGroupsInRealCorpora(t *testing.T) {
	for _, name := range []string{"groups/tatoeba.tsv.gz", "groups/coco.tsv.gz"} {
		t.Run(name, func(t *testing.T) {
			type member struct{ group, sentence string }
			var byLine []member
			members := map[member]bool{}
			sizes := map[string]int{}
			for line := range strings.Lines(corpusText(t, name)) {
				group, sentence, _ := strings.Cut(line, "\t")
				byLine = append(byLine, member{group, syntax.Clean(sentence)})
				members[byLine[len(byLine)-1]] = true
				sizes[group]++
			}
			want := map[string]int{"one": len(byLine) - 1}
			delete(sizes, "group")
			for _, size := range sizes {
				want["all"] += max(size*(size-1), 1)
			}
			input := expandOne(t, &Expander{}, sharedtest.Path(t, name))
			for pairs, count := range want {
				rows, _, err := read(input, Options{GroupPairs: pairs})
				if err != nil || len(rows) != count {
					t.Fatalf("%s: got %d pairs, %v; want %d", pairs, len(rows), err, count)
				}
				for _, r := range rows {
					own := byLine[r.Line-1]
					if (r.Status == Usable) != (sizes[own.group] > 1) || r.Source != own.sentence || !members[member{own.group, r.Target}] {
						t.Fatalf("%s: got %+v for the line %q", pairs, r, own)
					}
				}
			}
		})
	}
}
