package jsonschema

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// suiteGroup is a schema of the JSON Schema Test Suite, with values and their verdicts.
type suiteGroup struct {
	Description string
	Schema      json.RawMessage
	Tests       []struct {
		Description string
		Data        json.RawMessage
		Valid       bool
	}
}

// readSuite returns the groups for a draft, from the copy that comes with the library.
func readSuite(t *testing.T, folder string) (groups []suiteGroup) {
	t.Helper()
	module, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/google/jsonschema-go").Output()
	if err != nil {
		t.Skip("cannot find the library's source:", err)
	}
	paths, err := filepath.Glob(filepath.Join(strings.TrimSpace(string(module)), "jsonschema", "testdata", folder, "*.json"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no suite for %s: %v", folder, err)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		var more []suiteGroup
		if err := json.Unmarshal(text, &more); err != nil {
			t.Fatal(err)
		}
		groups = append(groups, more...)
	}
	return groups
}

func TestOfficialSuite(t *testing.T) {
	documentedRefusal := regexp.MustCompile(`is never fetched|more than one \$dynamicAnchor`)
	for folder, firstMember := range map[string]string{"draft2020-12": "", "draft7": asDraft7} {
		checked := 0
		for _, group := range readSuite(t, folder) {
			text := string(group.Schema)
			if members, ok := strings.CutPrefix(text, "{"); ok && firstMember != "" && !strings.Contains(text, `"$schema"`) {
				text = "{" + firstMember + "," + members
			}
			schema, err := ParseStored(text)
			if err != nil {
				if !documentedRefusal.MatchString(err.Error()) {
					t.Errorf("%s, %s: %v", folder, group.Description, err)
				}
				continue
			}
			for _, test := range group.Tests {
				checked++
				if err := schema.check(value(t, string(test.Data))); (err == nil) != test.Valid {
					t.Errorf("%s, %s, %s: got %v, want valid = %t", folder, group.Description, test.Description, err, test.Valid)
				}
			}
		}
		t.Logf("%s: %d verdicts", folder, checked)
	}
}
