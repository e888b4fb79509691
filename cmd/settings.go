package cmd

import (
	"cmp"
	"math"
	"os"
	"os/user"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/viper"

	"asof/internal/fault"
	"asof/internal/instant"
	"asof/internal/render"
	"asof/internal/store"
)

// settings come from a flag, then from ASOF_*, then from the config file.
type settings struct {
	db, typeName, by string
	receipts         string
	format           render.Format
	zone             instant.Zone
	hasZone          bool
	wait             time.Duration
	quiet, raw       bool
}

var settingNames = []string{"db", "type", "output", "tz", "by", "wait", "receipts"}

func (s *settings) addFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.String("db", "asof.db", "the register's `FILE`")
	flags.String("type", "", "the `TYPE` of the entities (default: \"default\", or the only type)")
	flags.StringP("output", "o", string(render.Table), "`FORMAT`: table, json, jsonl, csv, parquet or xlsx")
	flags.String("tz", "UTC", "`ZONE` for printing times, and for reading those without an offset")
	flags.String("by", "", "the `NAME` of whoever makes a commit (default: the OS user)")
	flags.String("wait", "60s", "`DURATION` to wait for other writers")
	flags.String("receipts", "", "leave a receipt of every answer in `FOLDER`")
	flags.String("config", "", "read these settings from `FILE` (default: asof/config.yaml in the user's config folder)")
	flags.BoolVarP(&s.quiet, "quiet", "q", false, "print only errors on stderr")
	flags.BoolVar(&s.raw, "raw", false, "in CSV, leave text that a spreadsheet would run as a formula as it is")
}

func (s *settings) load(c *cobra.Command) (err error) {
	v := viper.New()
	v.SetEnvPrefix("asof")
	v.AutomaticEnv()
	if err := cmp.Or(v.BindPFlags(c.Root().PersistentFlags()), readConfig(v, c.Flag("config").Value.String())); err != nil {
		return err
	}
	if s.format, err = render.ParseFormat(v.GetString("output")); err != nil {
		return err
	}
	s.db, s.typeName, s.by, s.hasZone = v.GetString("db"), v.GetString("type"), v.GetString("by"), v.IsSet("tz")
	s.receipts = v.GetString("receipts")
	if s.db == "" {
		return usage("--db is empty")
	}
	if s.zone, err = instant.LoadZone(v.GetString("tz")); err != nil {
		return err
	}
	s.wait, err = parseDuration("--wait", v.GetString("wait"))
	return err
}

// parseDuration also takes days, and a bare number of seconds.
func parseDuration(flag, text string) (time.Duration, error) {
	number, unit := text, time.Second
	if days, ok := strings.CutSuffix(text, "d"); ok {
		number, unit = days, 24*time.Hour
	}
	if n, err := strconv.ParseUint(number, 10, 64); err == nil && n <= uint64(math.MaxInt64/unit) {
		return time.Duration(n) * unit, nil
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return 0, usage("%s: %s is not a duration such as 90s, 15m, 12h or 7d", flag, fault.Quote(text))
	}
	return d, nil
}

// register returns a handle on the register. Only the commands that bring in a type can make it.
func (a *app) register() *store.DB {
	return store.Open(store.Options{Path: a.db, Wait: a.wait, Clock: a.Clock, Create: a.creates, Warn: a.warn})
}

func (s *settings) author() string {
	if s.by != "" {
		return s.by
	}
	if u, err := user.Current(); err == nil {
		return u.Username
	}
	return "uid " + strconv.Itoa(os.Getuid())
}
