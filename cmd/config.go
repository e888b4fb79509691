package cmd

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/go-json-experiment/json"
	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/viper"
	"go.yaml.in/yaml/v3"

	"asof/internal/fault"
)

// readConfig gives viper the settings in the named file, or else in the user's own.
func readConfig(v *viper.Viper, named string) error {
	path := named
	if path == "" {
		folder, err := os.UserConfigDir()
		if err != nil {
			return nil //nolint:nilerr // a user without a home has no config file
		}
		path = folder + filepath.FromSlash("/asof/config.yaml") // Join would drop a ".." after a link
	}
	content, err := os.ReadFile(path)
	// Under sudo or a service account, the default place may be in someone else's home.
	if named == "" && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENOTDIR)) {
		return nil
	}
	if err != nil {
		return usage("cannot read the config file: %w", err)
	}
	config, err := decodeConfig(content, filepath.Ext(path))
	if err != nil {
		return usage("%s: %w", path, err)
	}
	return v.MergeConfigMap(config)
}

// decodeConfig returns each setting as the text that was typed, where viper's own
// decoders would make 7 of 007, and a time of 2024-01-01. A null sets nothing.
func decodeConfig(content []byte, extension string) (map[string]any, error) {
	unmarshal := yaml.Unmarshal
	switch extension {
	case ".json":
		unmarshal = func(content []byte, into any) error { return json.Unmarshal(content, into) }
	case ".toml":
		unmarshal = toml.Unmarshal
	}
	var values map[string]any
	if err := unmarshal(content, &values); err != nil {
		return nil, err
	}
	if err := checkConfig(values); err != nil {
		return nil, err
	}
	var spellings map[string]spelling
	if err := unmarshal(content, &spellings); err != nil {
		return nil, err
	}
	config := map[string]any{}
	for key, value := range values {
		if value != nil {
			config[key] = string(spellings[key])
		}
	}
	return config, nil
}

// checkConfig requires known settings, in any letter case, with one value each.
func checkConfig(values map[string]any) error {
	seen := map[string]bool{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		name := strings.ToLower(key)
		if !slices.Contains(settingNames, name) {
			return usage("there is no setting %s", fault.Quote(key)).Hint("the settings are %s", strings.Join(settingNames, ", "))
		}
		if seen[name] {
			return fmt.Errorf("%s is set twice", name)
		}
		seen[name] = true
		switch values[key].(type) {
		case []any, map[string]any, map[any]any:
			return usage("%s takes one value, not a list or a map", name).Hint("if it is text, put it in quotes")
		}
	}
	return nil
}

// spelling is a single value as it stands in a config file, less any quotes.
type spelling string

// UnmarshalText is given the spelling by the decoders of YAML and TOML.
func (s *spelling) UnmarshalText(text []byte) error {
	*s = spelling(text)
	return nil
}

// UnmarshalJSON also takes numbers, true and false.
func (s *spelling) UnmarshalJSON(value []byte) error {
	if value[0] == '"' {
		return json.Unmarshal(value, (*string)(s))
	}
	return s.UnmarshalText(value)
}
