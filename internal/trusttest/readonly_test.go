package trusttest

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// asOrdinaryUser returns the register as used by someone whom permissions bind.
// Under root that is another user, to whom nothing in the folder belongs.
func (r *register) asOrdinaryUser() *register {
	needUnix(r.t)
	if os.Getuid() != 0 {
		return r
	}
	setpriv := []string{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"}
	needCommand(r.t, append(setpriv, "true")...)
	parent := filepath.Dir(r.folder())
	check(r.t, os.Chmod(parent, 0o755))
	executable := filepath.Join(parent, "asof")
	if os.Link(r.launch[0], executable) != nil {
		runTool(r.t, "cp", r.launch[0], executable)
	}
	return &register{r.Register, r.t, append(setpriv, executable)}
}

// setModes gives all files in the folder one mode, and the folder another.
func (r *register) setModes(files, folder os.FileMode) {
	for _, name := range fileNames(r.folder()) {
		check(r.t, os.Chmod(r.file(name), files))
	}
	check(r.t, os.Chmod(r.folder(), folder))
	r.t.Cleanup(func() { check(r.t, os.Chmod(r.folder(), 0o700)) })
}

func (r *register) wantOnly(content []byte, after any) {
	r.t.Helper()
	if names := fileNames(r.folder()); len(names) != 1 || !bytes.Equal(r.read(registerName), content) {
		r.t.Errorf("after %v the folder has %q; want only the register, byte for byte as it was", after, names)
	}
}

func TestReadingChangesNothing(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name         string
		file, folder os.FileMode
	}{
		{"read-only file in a read-only folder", 0o444, 0o555},
		{"read-only file", 0o444, 0o777},
		{"read-only folder", 0o666, 0o555},
		{"writable", 0o666, 0o777},
	} {
		parallel(t, c.name, func(t *testing.T) {
			r := newSample(t).asOrdinaryUser()
			r.setModes(c.file, c.folder)
			r.wantSampleReadings()
			r.wantOnly(sampleContent(t), "reading")
			if c.name != "writable" {
				outcome := registerJob.on(r).run().want(failure)
				r.wantOnly(sampleContent(t), outcome)
			}
		})
	}
}

func TestReadOnlyReaderSeesCommitsThatAreStillInTheLog(t *testing.T) {
	t.Parallel()
	r := newSample(t)
	reader := longRead.on(r)
	reader.startHeldUp()
	registerJob.on(r).run().want(0)
	check(t, reader.Process.Kill())
	if reader.wait(); r.logSize() == 0 {
		t.Fatal("the log is empty")
	}
	r.setModes(0o444, 0o555)
	r.asOrdinaryUser().command("query", "dike").run().want(0)
}

func TestReaderWithoutLocksNoticesAWrite(t *testing.T) {
	t.Parallel()
	r := newSample(t)
	reader := longRead.on(r.asOrdinaryUser())
	r.setModes(0o444, 0o555)
	pipe := reader.startHeldUp()
	r.setModes(0o644, 0o755)
	registerJob.on(r).run().want(0)
	_, err := new(bytes.Buffer).ReadFrom(pipe)
	check(t, err)
	reader.wait().want(failure, "changed while it was read")
}

func TestReadingNeverCreatesARegister(t *testing.T) {
	t.Parallel()
	r := newRegister(t)
	for _, reading := range append([]invocation{extractJob.invocation, exportJob.invocation}, readings...) {
		outcome := reading.on(r).run().want(notFound, "no register")
		if names := fileNames(r.folder()); len(names) > 0 {
			t.Fatalf("%q made by %s", names, outcome)
		}
	}
}

func TestNoOutputOverwritesTheRegister(t *testing.T) {
	needUnix(t)
	t.Parallel()
	const alias = "alias.jsonl"
	for _, c := range []struct {
		name, path string
		link       func(target, name string) error
		target     string
	}{
		{name: "itself", path: registerName},
		{name: "its log", path: registerName + "-wal"},
		{"symbolic link", alias, os.Symlink, registerName},
		{"hard link", alias, os.Link, registerName},
		{"link to the log that is to come", alias, os.Symlink, registerName + "-wal"},
		{"linked folder", filepath.Join(alias, registerName), os.Symlink, "."},
	} {
		parallel(t, c.name, func(t *testing.T) {
			r := newSample(t)
			for _, line := range []string{"export", "extract", "timeline mill --svg", "page --cursor-file", "query --receipt"} {
				if c.link != nil {
					check(t, c.link(r.file(c.target), r.file(alias)))
				}
				outcome := r.command(append(strings.Fields(line), c.path)...).run().want(invalid, "the register itself")
				check(t, os.RemoveAll(r.file(alias)))
				r.wantOnly(sampleContent(t), outcome)
			}
		})
	}
}

func TestNewFilesArePrivate(t *testing.T) {
	needUnix(t)
	t.Parallel()
	r := newRegister(t)
	r.launch = slices.Concat([]string{"sh", "-c", `umask 0 && exec "$@"`, "sh"}, r.launch)
	for _, line := range []string{"register mill owner=Aal", "extract copy.db", "export out.jsonl", "timeline mill --svg out.svg", "page --cursor-file out.cursor", "query --receipt out.json"} {
		invocation{line: line}.on(r).run().want(0)
	}
	release := r.stallWriter() // so that the side files are there too
	for _, name := range fileNames(r.folder()) {
		r.wantPrivate(name)
	}
	release()
}

func TestOtherFilesAreRefusedUntouched(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, phrase string
		prepare      func(*register)
	}{
		{"text", "not an asof register", func(r *register) { r.write(registerName, []byte(stock(100, 1))) }},
		{"another database", "not an asof register", func(r *register) { r.execute("PRAGMA journal_mode = WAL; CREATE TABLE commits (x)") }},
		{"newer format", "format 99", func(r *register) {
			r.reset(sampleContent(r.t))
			r.execute("PRAGMA user_version = 99")
		}},
	} {
		parallel(t, c.name, func(t *testing.T) {
			r := newRegister(t).toBeDamaged()
			c.prepare(r)
			content := r.read(registerName)
			for _, command := range everyCommand() {
				r.wantOnly(content, command.on(r).run().want(invalid, c.phrase, "untouched"))
			}
		})
	}
}
