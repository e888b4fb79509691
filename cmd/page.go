package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"asof/internal/cursor"
	"asof/internal/doc"
	"asof/internal/fault"
	"asof/internal/paging"
	"asof/internal/printable"
	"asof/internal/render"
	"asof/internal/store"
)

type pageFlags struct {
	readFlags
	page                    paging.Request
	cursor, cursorFile, ttl string
	explain, stats          bool
	continued               bool
}

func (a *app) newPage() *cobra.Command {
	var f pageFlags
	c := &cobra.Command{
		Use:   "page",
		Short: "Walk through a query a page at a time",
		Long: `Page shows the rows of query, a page at a time. The first page pins all three
times, so the walk equals one query whatever is written meanwhile: no row twice,
and none missed. A cursor carries the whole request, so it needs no other flags.

-o json has next_cursor and prev_cursor; other formats print them on stderr.

To walk everything, in a way that survives a restart:

  while asof page --cursor-file walk.cursor -o csv; do :; done >> all.csv

Run it again after a stop, and it goes on where it was; the page that it was at
may come twice. Only the first page has a CSV header. To start anew, remove both files.

After the last page a call prints nothing and exits 3. A bad cursor exits 5.`,
		Example: `  asof page --sort -value --size 20 -o json
  asof page --snapshots --size 3 --cursor-file walk.cursor -o csv
  asof page --cursor-file walk.cursor -o csv`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			started := time.Now()
			page, err := a.runPage(c, &f)
			if f.stats {
				fmt.Fprintln(a.Stderr, pageStats(page, time.Since(started), err))
			}
			return err
		},
	}
	flags, r := c.Flags(), &f.page
	flags.StringVar(&f.cursor, "cursor", "", "go to the page of a `CURSOR`")
	flags.StringVar(&f.cursorFile, "cursor-file", "", "go on from the cursor in `FILE`, and leave the next one there")
	flags.IntVar(&r.Size, "size", 0, "`ROWS` in a page, 1 to 10000 (default: 50, or as in the cursor)")
	flags.IntVar(&r.Offset, "offset", 0, "skip `ROWS`, by counting them")
	flags.BoolVar(&r.Live, "live", false, "read the current state on each page, in place of a pin")
	flags.BoolVar(&r.Snapshots, "snapshots", false, "walk the stored snapshots, newest first")
	flags.StringVar(&f.ttl, "ttl", "", "let cursors expire after `DURATION` (default: never)")
	flags.BoolVar(&f.explain, "explain", false, "say on stderr how the page is found")
	flags.BoolVar(&f.stats, "stats", false, "print a line of JSON on stderr with the time taken and rows read")
	flags.BoolVar(&f.continued, "continued", false, "leave out the CSV header, as --cursor-file does after the first page")
	f.addPin(c)
	f.addProjection(c)
	f.addChoices(c)
	c.MarkFlagsMutuallyExclusive("cursor", "cursor-file")
	c.MarkFlagsMutuallyExclusive("cursor", "offset")
	return c
}

func (a *app) pageRequest(c *cobra.Command, f *pageFlags) (r paging.Request, err error) {
	r = f.page
	r.Request, r.HasZone, r.Secret = f.request, a.hasZone, os.Getenv("ASOF_CURSOR_KEY")
	if r.Target, err = a.target(c, &f.readFlags); err != nil {
		return r, err
	}
	if c.Flags().Changed("size") && (r.Size < 1 || r.Size > cursor.MaxSize) {
		return r, usage("--size must be 1 to 10000")
	}
	if r.Offset < 0 {
		return r, usage("--offset must be 0 or more")
	}
	if c.Flags().Changed("ttl") {
		r.TTL, err = parseDuration("--ttl", f.ttl)
		if err != nil || r.TTL < time.Microsecond {
			return r, cmp.Or[error](err, usage("--ttl must be more than 0"))
		}
	}
	if c.Flags().Changed("cursor") {
		r.Cursor, err = cursor.Parse(f.cursor)
	}
	if !c.Flags().Changed("cursor-file") {
		return r, err
	}
	if err := a.checkOutputPath(f.cursorFile); err != nil {
		return r, err
	}
	var isFinished bool
	r.Cursor, isFinished, err = cursor.Load(f.cursorFile)
	if isFinished && r.Cursor == nil && err == nil {
		return r, fault.New(fault.NotFound, "%w", errSilent)
	}
	if r.Cursor != nil {
		r.Offset, f.continued = 0, true // an offset was for the first page
		if a.recorder != nil {
			a.recorder.SetCursor(r.Cursor.String())
		}
	}
	return r, err
}

func (a *app) runPage(c *cobra.Command, f *pageFlags) (page *paging.Page, err error) {
	request, err := a.pageRequest(c, f)
	if err != nil {
		return nil, err
	}
	if request.Cursor != nil && !c.Flags().Changed("type") {
		request.Type = "" // a cursor knows its type, whatever the settings say
	}
	var next string // for the cursor file
	err = a.view(c, func(latest *store.View) error {
		pager, err := paging.Open(c.Context(), latest, request)
		if errors.Is(err, paging.ErrFinished) {
			return fault.New(fault.NotFound, "%w", errSilent)
		} else if err != nil {
			return err
		}
		if page, err = pager.Find(c.Context()); err != nil {
			return err
		}
		next = page.Next
		if next == "" && f.cursorFile != "" {
			if next, err = pager.Finished(); err != nil {
				return err
			}
		}
		a.scope = pager.Scope
		a.zone = pager.Zone
		options := a.renderOptions(pager.Pin)
		if f.continued && !page.HasNewColumns {
			options.PrintedHeader = pager.Columns()
		}
		out := render.New(a.stdout, options)
		err = a.finish(out, pager.List(c.Context(), page, out), a.pinLine(pager.Pin),
			member("next_cursor", doc.TextOrNull(page.Next)), member("prev_cursor", doc.TextOrNull(page.Previous)))
		if err == nil {
			a.sayDoubts(out, pager.Scope)
			a.sayPage(f, page, pager.Stream)
		}
		return err
	})
	if err != nil || f.cursorFile == "" {
		return page, err
	}
	return page, cursor.Save(f.cursorFile, a.db, next, page.Next == "")
}

// slowPage is the number of rows read from which a page hints at an index.
const slowPage = 20_000

func (a *app) sayPage(f *pageFlags, page *paging.Page, stream store.Stream) {
	if a.format != render.JSON && f.cursorFile == "" {
		if page.Next != "" {
			a.say("next: --cursor %s", page.Next)
		}
		if page.Previous != "" {
			a.say("prev: --cursor %s", page.Previous)
		}
	}
	if f.explain {
		fmt.Fprintf(a.Stderr, "plan: %s\nindex: %s\n", page.Plan.Description, printable.Escape(cmp.Or(page.Plan.Index, "none")))
	}
	if page.Plan.Wanted != "" && (f.explain || page.RowsRead >= slowPage+int64(page.Size)) {
		flag := "type"
		if stream.IsProjection() {
			flag = "projection"
		}
		words := append([]string{"index", "add", page.Plan.Wanted}, printable.FlagWords(flag, stream.Name)...)
		a.say("hint: this page read %s; with an index it would read few: %s", fault.Count(page.RowsRead, "row"), a.commandLine(words...))
	}
}

// pageStats is safe to log: of an error it has the kind, and the words only if they are about a cursor.
func pageStats(page *paging.Page, took time.Duration, err error) doc.Value {
	if page == nil {
		page = new(paging.Page)
	}
	problem := doc.Null
	if fault.KindOf(err) == fault.BadCursor {
		problem = doc.Text(err.Error())
	} else if err != nil && !errors.Is(err, errSilent) {
		problem = doc.Text(fault.KindOf(err).String())
	}
	return render.Object(member("duration_ms", doc.Value(fmt.Sprintf("%.3f", took.Seconds()*1000))), member("rows_read", doc.Int(page.RowsRead)),
		member("page_size", doc.Int(page.Size)), member("indexed", doc.Bool(page.Plan.Index != "")), member("error", problem))
}
