package tree

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"asof/internal/instant"
	"asof/internal/store/internal/pack"
	"asof/internal/timeline"
)

// memory is a Storage in a sorted list.
type memory struct {
	leaves        []Leaf
	lent          [][]byte
	reads, writes int // of leaves
}

func (m *memory) find(position string) (int, bool) {
	return slices.BinarySearchFunc(m.leaves, position, func(l Leaf, p string) int { return strings.Compare(l.First, p) })
}

// lend returns copies of the first leaves, and spoils those that it returned before.
func (m *memory) lend(leaves []Leaf, limit int) (copies []Leaf, _ error) {
	for _, text := range m.lent {
		clear(text)
	}
	m.lent = nil
	for _, leaf := range leaves[:min(limit, len(leaves))] {
		text := []byte(leaf.First + leaf.Body)
		lent := unsafe.String(unsafe.SliceData(text), len(text))
		m.lent, copies = append(m.lent, text), append(copies, Leaf{lent[:len(leaf.First)], lent[len(leaf.First):]})
	}
	m.reads += len(copies)
	return copies, nil
}

func (m *memory) From(position string, limit int) ([]Leaf, error) {
	i, _ := m.find(position + "\x00")
	return m.lend(m.leaves[max(i-1, 0):], limit)
}

func (m *memory) After(position string, limit int) ([]Leaf, error) {
	i, _ := m.find(position + "\x00")
	return m.lend(m.leaves[i:], limit)
}

func (m *memory) Before(position string, limit int) ([]Leaf, error) {
	i, _ := m.find(position)
	before := slices.Clone(m.leaves[:i])
	slices.Reverse(before)
	return m.lend(before, limit)
}

func (m *memory) Put(leaf Leaf, replaced []string) error {
	for _, first := range replaced {
		i, found := m.find(first)
		if !found {
			return errors.New("there is no such leaf to replace")
		}
		m.leaves = slices.Delete(m.leaves, i, i+1)
	}
	i, found := m.find(leaf.First)
	if found {
		return errors.New("two leaves start at one position")
	}
	m.writes++
	m.leaves = slices.Insert(m.leaves, i, Leaf{strings.Clone(leaf.First), strings.Clone(leaf.Body)})
	return nil
}

// stack is the Levels of a tree in memory.
type stack []*memory

func (s *stack) Depth() (int, error) {
	depth := len(*s)
	for depth > 0 && len((*s)[depth-1].leaves) == 0 {
		depth--
	}
	return depth, nil
}

func (s *stack) Level(place int) Storage {
	if place == len(*s) {
		*s = append(*s, new(memory))
	}
	return (*s)[place]
}

// filled returns how many levels are not empty.
func (s *stack) filled() int {
	return len(slices.DeleteFunc(slices.Clone(*s), func(m *memory) bool { return len(m.leaves) == 0 }))
}

// toFormat1 joins some neighbours into leaves without a list of runs, in which a key may have two.
func (m *memory) toFormat1(t *testing.T) {
	t.Helper()
	runsOf := func(leaf Leaf) string {
		all, err := new(splitter).split(leaf.Body)
		if err != nil {
			t.Fatal(err)
		}
		return all.text[all.bounds[0]:]
	}
	for i := 0; i+1 < len(m.leaves); i += 2 {
		if m.leaves[i].Body[0] == 0 {
			m.leaves[i].Body = runsOf(m.leaves[i]) + runsOf(m.leaves[i+1])
			m.leaves = slices.Delete(m.leaves, i+1, i+2)
		}
	}
}

func (m *memory) Count() (int64, error) { return int64(len(m.leaves)), nil }

func (m *memory) Clear() error {
	m.leaves = nil
	return nil
}

// deep is a key that spans many leaves.
const deep = "k500"

func randomKey(rng *rand.Rand) string {
	if rng.IntN(5) == 0 {
		return deep
	}
	return fmt.Sprint("k", rng.IntN(1000))
}

// grow returns a tree that was written to many times and has three levels, and what it should hold.
func grow(t *testing.T, rng *rand.Rand) (tree *stack, want map[string][]timeline.Ref) {
	t.Helper()
	tree, want = new(stack), map[string][]timeline.Ref{}
	seq := int64(100)
	for writes := 0; writes < 30 || len(want[deep]) < 4000 || tree.filled() < 3; writes++ {
		added := map[string][]timeline.Ref{}
		for range 1 << rng.IntN(12) {
			seq++
			key := randomKey(rng)
			valid := instant.FromUnixMicro(rng.Int64N(50)*instant.Second/2 - 5*instant.Second)
			if rng.IntN(20) == 0 {
				valid = instant.First
			}
			added[key] = append(added[key], timeline.Ref{
				Valid: valid, Recorded: instant.Last - instant.Time(rng.IntN(3)),
				Seq: seq, Address: pack.Location{Pack: seq - rng.Int64N(100), Offset: rng.Uint32(), Size: rng.Uint32N(200)}.Address(),
				Reach: instant.Forever * instant.Time(rng.IntN(2)), IsSnapshot: rng.IntN(2) == 0, HasState: rng.IntN(2) == 0,
			})
		}
		writer := NewWriter(tree)
		for _, key := range slices.Sorted(maps.Keys(added)) {
			slices.SortFunc(added[key], timeline.CompareRefs)
			for _, ref := range added[key] {
				if err := writer.Add(key, &ref); err != nil {
					t.Fatal(err)
				}
			}
			want[key] = slices.SortedFunc(slices.Values(append(want[key], added[key]...)), timeline.CompareRefs)
		}
		if err := writer.Flush(); err != nil {
			t.Fatal(err)
		}
		if rng.IntN(4) == 0 {
			(*tree)[0].toFormat1(t)
		}
	}
	return tree, want
}

func checkSeeks(t *testing.T, rng *rand.Rand, c *Cursor, want map[string][]timeline.Ref) {
	t.Helper()
	keys := slices.Sorted(maps.Keys(want))
	if c.levels[0].backward {
		slices.Reverse(keys)
	}
	for range 200 {
		from := randomKey(rng)
		rest := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return c.levels[0].precedes(key, from) })
		c.Seek(from)
		for _, key := range rest[:min(len(rest), 1<<rng.IntN(11))] {
			if !c.Next() || c.Key() != key || !slices.Equal(c.Refs(), want[key]) {
				t.Fatalf("from %s, backward %t: got %s (%v), want %s", from, c.levels[0].backward, c.Key(), c.Err(), key)
			}
		}
	}
}

func TestCursorAgreesWithASortedList(t *testing.T) {
	for seed := range uint64(4) {
		rng := rand.New(rand.NewPCG(seed, 0))
		tree, want := grow(t, rng)
		for _, level := range *tree {
			for _, leaf := range level.leaves {
				if size := len(leaf.Body); size < leafSize*2/5 && len(level.leaves) > 1 || size > leafSize+3 && leaf.Body[0] == 0 {
					t.Fatalf("seed %d: a leaf has %d bytes", seed, size)
				}
			}
			if err := Walk(level, func(string, *timeline.Ref) error { return nil }); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
		}
		checkSeeks(t, rng, NewCursor(tree, false), want)
		checkSeeks(t, rng, NewCursor(tree, true), want)
		var sought []string
		for range 2000 {
			sought = append(sought, randomKey(rng)+strings.Repeat("x", rng.IntN(2)))
		}
		slices.Sort(sought[:1500])
		c := NewCursor(tree, false)
		for _, key := range sought {
			if got := c.Find(key); !slices.Equal(got, want[key]) {
				t.Fatalf("seed %d: found %d refs for %s (%v), want %d", seed, len(got), key, c.Err(), len(want[key]))
			}
		}
	}
}

func TestFocusGivesAllThatFollowsWhatSuffices(t *testing.T) {
	for seed := range uint64(4) {
		rng := rand.New(rand.NewPCG(seed, 1))
		tree, want := grow(t, rng)
		for range 20 {
			all := want[deep]
			last := rng.IntN(len(all))
			needed, valid := all[rng.IntN(last+1)], all[last].Valid
			c := NewCursor(tree, false)
			c.SetFocus(Focus{valid, func(refs []timeline.Ref) bool { return needed.Valid > instant.First && slices.Contains(refs, needed) }})
			keys := 0
			for c.Seek(""); c.Next(); keys++ {
				got, wanted := c.Refs(), want[c.Key()]
				if c.Key() == deep {
					isIdle := func(r timeline.Ref) bool {
						return r.Valid > valid || r.Valid != instant.First && r.Valid < needed.Valid
					}
					got, wanted = slices.DeleteFunc(slices.Clone(got), isIdle), slices.DeleteFunc(slices.Clone(wanted), isIdle)
				}
				if !slices.Equal(got, wanted) {
					t.Fatalf("seed %d: %s has %d refs that matter, want %d", seed, c.Key(), len(got), len(wanted))
				}
			}
			if c.Err() != nil || keys != len(want) {
				t.Fatalf("seed %d: found %d keys of %d: %v", seed, keys, len(want), c.Err())
			}
		}
	}
}

func TestFocusReadsLittleOfADeepKey(t *testing.T) {
	tree := new(stack)
	writer := NewWriter(tree)
	for seq := range int64(100_000) {
		if err := writer.Add("a", &timeline.Ref{Valid: instant.FromUnixMicro(seq), Seq: seq}); err != nil {
			t.Fatal(err)
		}
	}
	if err := writer.Flush(); err != nil {
		t.Fatal(err)
	}
	valid := instant.FromUnixMicro(70_000)
	c := NewCursor(tree, false)
	c.SetFocus(Focus{valid, func(refs []timeline.Ref) bool { return countUpTo(refs, valid) > 0 }})
	refs, storage := c.Find("a"), (*tree)[0]
	if found := refs[countUpTo(refs, valid)-1]; found.Seq != 70_000 || storage.reads > 4 {
		t.Errorf("found seq %d in %d leaves of %d", found.Seq, storage.reads, len(storage.leaves))
	}
}

func TestScatteredLoadsRewriteLittleAndLeaveFewLevels(t *testing.T) {
	const loads, rows = 100, 4000
	tree, seq := new(stack), int64(0)
	for load := range loads {
		writer := NewWriter(tree)
		for row := range rows {
			seq++
			if err := writer.Add(fmt.Sprintf("k%04d-%02d", row, load), &timeline.Ref{Seq: seq}); err != nil {
				t.Fatal(err)
			}
		}
		if err := writer.Flush(); err != nil || tree.filled() > 5 {
			t.Fatalf("load %d leaves %d levels: %v", load, tree.filled(), err)
		}
	}
	var leaves, writes, keys int
	for _, level := range *tree {
		leaves, writes = leaves+len(level.leaves), writes+level.writes
	}
	c := NewCursor(tree, false)
	for c.Seek(""); c.Next(); {
		keys++
	}
	if keys != loads*rows || writes > 8*leaves { // a single level would write each leaf 50 times
		t.Errorf("%d keys lie in %d leaves, after %d were written", keys, leaves, writes)
	}
}

// write adds a record for each of so many keys that start with a prefix.
func write(t *testing.T, tree *stack, prefix string, count int) {
	t.Helper()
	writer := NewWriter(tree)
	for i := range count {
		if err := writer.Add(fmt.Sprintf("%s%06d", prefix, i), &timeline.Ref{Seq: int64(i + 1)}); err != nil {
			t.Fatal(err)
		}
	}
	if err := writer.Flush(); err != nil {
		t.Fatal(err)
	}
}

func TestASmallWriteLeavesAFoldToTheNextLoad(t *testing.T) {
	tree := new(stack)
	write(t, tree, "a", 20_000)
	write(t, tree, "b", 20_000)
	before := (*tree)[0].writes + (*tree)[1].writes
	write(t, tree, "c", fewRecords)
	if written := (*tree)[0].writes + (*tree)[1].writes - before; tree.filled() != 2 || written > 2 {
		t.Errorf("a small write leaves %d levels, and writes %d leaves", tree.filled(), written)
	}
	write(t, tree, "d", fewRecords+1)
	if tree.filled() != 1 {
		t.Errorf("a load leaves %d levels", tree.filled())
	}
}

func TestTheEmptyKeyIsNeverFound(t *testing.T) {
	tree := new(stack)
	write(t, tree, "b", 20_000)
	write(t, tree, "a", 100)
	c := NewCursor(tree, false)
	if b, a, none := len(c.Find("b000001")), len(c.Find("a000001")), len(c.Find("")); b != 1 || a != 1 || none != 0 {
		t.Errorf("found %d, %d and %d refs", b, a, none)
	}
}

func TestKeysLongerThanALeaf(t *testing.T) {
	tree := new(stack)
	keys := []string{"a", strings.Repeat("b", 5*leafSize), "c", strings.Repeat("d", leafSize), strings.Repeat("e", leafSize/2)}
	for seq := range int64(3) {
		writer := NewWriter(tree)
		for _, key := range keys {
			if err := writer.Add(key, &timeline.Ref{Seq: seq}); err != nil {
				t.Fatal(err)
			}
		}
		if err := writer.Flush(); err != nil {
			t.Fatal(err)
		}
	}
	c := NewCursor(tree, false)
	for _, key := range keys {
		if refs := c.Find(key); len(refs) != 3 {
			t.Errorf("a key of %d bytes has %d refs: %v", len(key), len(refs), c.Err())
		}
	}
}

// A cursor or a writer comes to an end in any leaves, and finds no fault in those that Walk accepts.
func FuzzLeaves(f *testing.F) {
	ref := timeline.Ref{Valid: instant.First, Recorded: instant.Last, Seq: 1, Address: pack.Location{Pack: 1}.Address()}
	encoded := AppendRef(nil, &ref)
	f.Add(string(AppendPosition(nil, "a", &ref)), "\x01a"+string(rune(len(encoded)))+string(encoded), "b\x00", "\x01b\x00")
	f.Add(string(AppendPosition(nil, "a", &ref)), "\x00\x01"+string(rune(len(encoded)+3))+"\x01a"+string(rune(len(encoded)))+string(encoded), "b\x00", "\x00\x01\x03\x01b\x00")
	f.Fuzz(func(t *testing.T, firstA, bodyA, firstB, bodyB string) {
		storage := new(memory)
		_, _ = storage.Put(Leaf{firstA, bodyA}, nil), storage.Put(Leaf{firstB, bodyB}, nil)
		isWhole := Walk(storage, func(key string, _ *timeline.Ref) error {
			if strings.Contains(key, "\x00") {
				return ErrMalformed // keys that only an index may have
			}
			return nil
		}) == nil && firstA != "" && firstB != ""
		for _, start := range []string{"", End} {
			c := NewCursor(&stack{storage}, start == End)
			for c.Seek(start); c.Next(); {
				timeline.CompareRefs(c.Refs()[0], ref)
			}
			if isWhole && c.Err() != nil {
				t.Errorf("Walk accepts what a cursor does not: %v", c.Err())
			}
		}
		w := NewWriter(&stack{storage})
		if err := cmp.Or(w.Add("a", &timeline.Ref{Seq: 1 << 40}), w.Add("c", &timeline.Ref{Seq: 1 << 41}), w.Flush()); isWhole && err != nil {
			t.Errorf("Walk accepts what a writer does not: %v", err)
		}
	})
}
