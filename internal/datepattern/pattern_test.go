package datepattern

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// The engines' own answers are in internal/expr/function/testdata/date_patterns.txt.

func TestPrintsAsGoDoesAndParsesBack(t *testing.T) {
	const pattern, layout = "yyyyMMdd MMM hh:mm:ss.SSS a XXX", "20060102 Jan 03:04:05.000 PM Z07:00"
	printer, parser := MustCompile(pattern, SparkPrinting), MustCompile(pattern, SparkParsing)
	for i := range 2000 {
		at := time.UnixMilli(int64(i-1000) * 9_876_543_211).In(time.FixedZone("", (i%49-24)*1800))
		text := printer.Append(nil, at)
		require.Equal(t, at.Format(layout), string(text))
		parsed, ok := parser.Parse(text)
		require.True(t, ok, string(text))
		require.Equal(t, at.Format(time.StampMilli+" 2006"), parsed.Face.Format(time.StampMilli+" 2006"))
		require.Equal(t, at.String(), at.In(parsed.Zone).String())
	}
}

func FuzzPattern(f *testing.F) {
	f.Add("yyyy-MM-dd['T'HH:mm[:ss.SSS]XXX]", "2020-02-29T10:11+05:30")
	f.Add("yyyyMMddHH MMM", " 2020-1301 may")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		for _, use := range []Use{SparkPrinting, SparkParsing, HivePrinting, HiveParsing} {
			p, err := Compile(pattern, use)
			switch {
			case err != nil:
				require.Contains(t, err.Error(), "pattern")
			case use == SparkParsing || use == HiveParsing:
				p.Parse([]byte(text))
			default:
				require.LessOrEqual(t, len(p.Append(nil, time.Unix(int64(len(text))<<30, 0).UTC())), 6*len(pattern))
			}
		}
	})
}
