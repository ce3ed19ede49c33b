package profile

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/skewscope/skewscope/internal/text"
)

// Read opens a saved profile.
func Read(path string) (*Profile, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	p := &Profile{}
	err = json.Unmarshal(data, p)
	switch {
	case p.Format > Format:
		return nil, fmt.Errorf("%s: %w", path, text.Newer(p.Format, Format))
	case err != nil:
		return nil, fmt.Errorf("%s: not a profile, or damaged: %w", path, err)
	case p.Format < 1 || p.Schema == nil || slices.Contains(p.Keys, nil) || p.Join != nil && (p.Join.Left.Key == nil || p.Join.Right.Key == nil):
		return nil, fmt.Errorf("%s: not a profile; save one with skewscope profile --json", path)
	}
	return p, nil
}
