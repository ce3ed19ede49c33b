package expr

import (
	"cmp"
	"time"

	"github.com/skewscope/skewscope/internal/target"
)

// A Session is the settings that decide an expression's type and value.
type Session struct {
	Target target.Target
	Zone   *time.Location // nil for UTC
	Now    time.Time      // what current_timestamp() gives
}

// Location is the session's time zone.
func (s Session) Location() *time.Location { return cmp.Or(s.Zone, time.UTC) }
