package cmd

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"asof/internal/receipt"
)

// readingKey is the annotation of a command that only reads the register, at a pin.
const readingKey = "reading"

// IsReading reports whether a command gives an answer that can have a receipt.
func IsReading(c *cobra.Command) bool { return c.Annotations[readingKey] != "" }

func isReplay(c *cobra.Command) bool { return commandName(c) == "replay" }

// commandName returns the words that name a command, such as "index list".
func commandName(c *cobra.Command) string {
	return strings.TrimPrefix(c.CommandPath(), c.Root().Name()+" ")
}

// addReceipts gives --receipt to each reading command from c down, and to replay, whose --now gives a new answer.
func (a *app) addReceipts(c *cobra.Command) {
	for _, sub := range c.Commands() {
		a.addReceipts(sub)
	}
	if !IsReading(c) && !isReplay(c) {
		return
	}
	c.Flags().String("receipt", "", "write a receipt to `FILE`, with which replay gives this answer again")
	answer := c.RunE
	c.RunE = func(c *cobra.Command, args []string) error {
		if err := a.startReceipt(c, args); err != nil {
			return err
		}
		err := answer(c, args)
		if a.recorder == nil || !a.recorder.IsAnswer(err) {
			return err
		}
		if a.scope != nil { // as it is not in a replay, which notes its own
			a.recorder.SetScope(a.scope)
		}
		a.stored = ""
		if err := a.recorder.Save(); err != nil {
			return fmt.Errorf("the answer is complete, but has no receipt: %w", err)
		}
		return err
	}
}

// startReceipt sets up the recorder, if a receipt is wanted.
func (a *app) startReceipt(c *cobra.Command, args []string) (err error) {
	to := receipt.Destination{File: c.Flag("receipt").Value.String(), Folder: a.receipts, Register: a.db}
	if c.Flags().Changed("receipt") {
		if err := a.checkReceiptPath(to.File); err != nil {
			return err
		}
	}
	follows, _ := c.Flags().GetBool("follow") // false for a command that lacks it
	if follows && to.File != "" {
		return usage("--follow never ends, so it has no receipt")
	}
	isNew, _ := c.Flags().GetBool("now")
	repeats := isReplay(c) && !isNew
	if repeats && to.File != "" {
		return usage("--receipt goes with --now, as only that gives a new answer")
	}
	if follows || repeats || to.File == "" && to.Folder == "" {
		return nil
	}
	if a.recorder, err = receipt.NewRecorder(to, commandName(c), args); err != nil {
		return err
	}
	r := a.recorder
	r.Build, r.Screen = c.Root().Version, a.screen
	r.Settings = receipt.Settings{Type: a.typeName, Output: string(a.format), Raw: a.raw}
	if a.hasZone {
		r.Settings.Zone = a.zone.String()
	}
	a.stdout.w = r.Answer(a.stdout.w)
	if isReplay(c) { // the question comes from the old receipt, which has to stay
		return cmp.Or(r.Spare(args[0]), r.Prepare())
	}
	c.Flags().Visit(func(flag *pflag.Flag) {
		if err == nil {
			err = a.recordFlag(c, flag)
		}
	})
	if err != nil {
		return err
	}
	return r.Prepare()
}

func (a *app) checkReceiptPath(path string) error {
	isStdout := path == "-"
	if stdout, isFile := a.Stdout.(*os.File); isFile {
		answer, _ := stdout.Stat() // SameFile takes a nil
		named, _ := os.Stat(path)
		isStdout = isStdout || os.SameFile(answer, named) && named.Mode().IsRegular()
	}
	if isStdout {
		return usage("the receipt cannot go to stdout, where the answer goes").Hint("name another file")
	}
	return a.checkOutputPath(path)
}

func (a *app) recordFlag(c *cobra.Command, flag *pflag.Flag) error {
	pipe, err := a.recorder.AddFlag(c.Context(), flag.Name, givenValues(flag), a.Stdin)
	if pipe == nil {
		return err
	}
	a.Stdin = pipe
	return flag.Value.Set("-")
}

// givenValues returns values that, set one after the other, give a flag what it has.
func givenValues(flag *pflag.Flag) []string {
	list, isList := flag.Value.(pflag.SliceValue)
	text := flag.Value.String()
	switch {
	case !isList:
		return []string{text}
	case flag.Value.Type() == "stringArray":
		return list.GetSlice()
	}
	return []string{text[len("[") : len(text)-len("]")]} // a line of CSV
}
