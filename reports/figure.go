// Package reports shows results and profiles as terminal tables, plots and HTML. It computes no figure.
package reports

import (
	"bytes"
	"fmt"
	"image/color"
	"image/png"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	plottext "gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/skewscope/skewscope/internal/text"
)

// The colours are Okabe and Ito's, which stay apart under every common kind of colour blindness.
var (
	blue       = color.RGBA{0x00, 0x72, 0xb2, 0xff}
	sky        = color.RGBA{0x56, 0xb4, 0xe9, 0xff}
	vermilion  = color.RGBA{0xd5, 0x5e, 0x00, 0xff}
	grey       = color.RGBA{0xa0, 0xa0, 0xa0, 0xff}
	faint      = color.RGBA{0xe6, 0xe6, 0xe6, 0xff}
	ink        = color.RGBA{0x22, 0x22, 0x22, 0xff}
	quietInk   = color.RGBA{0x55, 0x55, 0x55, 0xff}
	figureFont = font.Font{Typeface: "Liberation", Variant: "Sans"}
)

const (
	figureWidth  = vg.Length(640)
	margin       = vg.Length(12)
	headerHeight = vg.Length(38)
)

// A Figure is one plot, which may have several panels with a shared scale.
type Figure struct {
	Name     string // for its files
	Title    string
	Subtitle string

	panelHeight vg.Length
	legend      bool // the panels draw one to their right
	panels      func(pen) []*plot.Plot
}

// A pen writes users' text into one format.
type pen struct{ png bool }

// label is safe and short. A browser finds a font for any script, but a PNG has only its own, so there other
// characters are written as their code points.
func (p pen) label(s string, width int) string {
	if p.png {
		face := font.DefaultCache.Lookup(figureFont, 10)
		var out strings.Builder
		for _, r := range text.Safe(s) {
			if glyph, err := face.Face.GlyphIndex(nil, r); err != nil || glyph == 0 {
				fmt.Fprintf(&out, `\u%04X`, r)
			} else {
				out.WriteRune(r)
			}
		}
		s = out.String()
	}
	return text.Short(s, width)
}

func textStyle(size vg.Length, c color.Color) plottext.Style {
	return plottext.Style{Font: font.From(figureFont, size), Color: c, Handler: plot.DefaultTextHandler}
}

func newPanel(x, y string) *plot.Plot {
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = x, y
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Label.TextStyle.Color = font.From(figureFont, 10), quietInk
		axis.Tick.Label.Font, axis.Tick.Label.Color = font.From(figureFont, 9), quietInk
		axis.Color, axis.Tick.Color, axis.Tick.Length, axis.Padding = grey, grey, 3, 2
	}
	return p
}

func gridLines(vertical bool) *plotter.Grid {
	grid := plotter.NewGrid()
	if grid.Horizontal.Color, grid.Vertical.Color = faint, nil; vertical {
		grid.Horizontal.Color, grid.Vertical.Color = nil, faint
	}
	return grid
}

// roundTicks puts about n labelled ticks at multiples of 1, 2 or 5, no closer than least.
func roundTicks(n, least float64, format func(float64) string) plot.Ticker {
	return plot.TickerFunc(func(lo, hi float64) (ticks []plot.Tick) {
		rough := max((hi-lo)/n, least)
		step := math.Pow10(int(math.Floor(math.Log10(rough))))
		for _, multiple := range []float64{1, 2, 5, 10} {
			if step*multiple >= rough {
				step *= multiple
				break
			}
		}
		for i := math.Ceil(lo / step); i*step <= hi; i++ {
			ticks = append(ticks, plot.Tick{Value: i * step, Label: format(i*step + 0)})
		}
		return ticks
	})
}

func shortCount(n float64) string {
	value, prefix := humanize.ComputeSI(math.Abs(n))
	return humanize.FtoaWithDigits(value, 2) + strings.Replace(prefix, "G", "B", 1)
}

// drawer adapts a function to plot.Plotter. x and y turn data into positions.
type drawer func(c draw.Canvas, x, y func(float64) vg.Length)

func (d drawer) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	d(c, x, y)
}

func fillBox(c draw.Canvas, fill color.Color, left, bottom, right, top vg.Length) {
	c.FillPolygon(fill, []vg.Point{{X: left, Y: bottom}, {X: right, Y: bottom}, {X: right, Y: top}, {X: left, Y: top}})
}

// labeller places labels beside points, inside the canvas, and leaves out any that would cover an earlier one.
type labeller struct{ taken []vg.Rectangle }

func (l *labeller) put(c draw.Canvas, at vg.Point, radius vg.Length, fill color.Color, s string) {
	gap := radius + 4
	style := textStyle(9.5, fill)
	width, height := style.Width(s), style.Height(s)
	bottom := min(max(at.Y-height/2, c.Min.Y+2), c.Max.Y-height)
	for _, left := range []vg.Length{at.X + gap, at.X - gap - width} {
		box := vg.Rectangle{Min: vg.Point{X: left, Y: bottom}, Max: vg.Point{X: left + width, Y: bottom + height}}
		if box.Min.X >= c.Min.X && box.Max.X <= c.Max.X && l.reserve(box) {
			c.FillText(style, vg.Point{X: left, Y: bottom + 1}, s)
			return
		}
	}
}

func (l *labeller) reserve(box vg.Rectangle) bool {
	for _, other := range l.taken {
		if box.Min.X < other.Max.X && other.Min.X < box.Max.X && box.Min.Y < other.Max.Y && other.Min.Y < box.Max.Y {
			return false
		}
	}
	l.taken = append(l.taken, box)
	return true
}

// heading writes a panel's title above its top left corner.
func heading(p *plot.Plot, title string) {
	p.Title.Text, p.Title.TextStyle = " ", textStyle(11, ink)
	p.Title.Padding = 4
	p.Add(drawer(func(c draw.Canvas, _, _ func(float64) vg.Length) {
		c.FillText(textStyle(10.5, ink), vg.Point{X: c.Min.X, Y: c.Max.Y + 5}, title)
	}))
}

func (f Figure) draw(p pen, canvas func(height vg.Length) vg.CanvasSizer) {
	var panels [][]*plot.Plot
	for _, panel := range f.panels(p) {
		panels = append(panels, []*plot.Plot{panel})
	}
	c := draw.New(canvas(headerHeight + 2*margin + vg.Length(len(panels))*f.panelHeight))
	fillBox(c, color.White, c.Min.X, c.Min.Y, c.Max.X, c.Max.Y)
	c.FillText(textStyle(14, ink), vg.Point{X: margin, Y: c.Max.Y - margin - 11}, p.label(f.Title, 84))
	c.FillText(textStyle(9.5, quietInk), vg.Point{X: margin, Y: c.Max.Y - margin - 26}, p.label(f.Subtitle, 135))
	tiles := draw.Tiles{Rows: len(panels), Cols: 1, PadTop: headerHeight + margin, PadBottom: margin, PadLeft: margin, PadRight: 2 * margin, PadY: 8}
	if f.legend {
		tiles.PadRight += legendRoom
	}
	for i, row := range plot.Align(panels, tiles, c) {
		panels[i][0].Draw(row[0])
	}
}

// SVG draws the figure with its text kept as text.
func (f Figure) SVG() ([]byte, error) {
	var canvas *vgsvg.Canvas
	f.draw(pen{}, func(height vg.Length) vg.CanvasSizer {
		canvas = vgsvg.New(figureWidth, height)
		return canvas
	})
	var out bytes.Buffer
	_, err := canvas.WriteTo(&out)
	// Arial and Helvetica have the same widths, for readers who lack the font.
	return bytes.ReplaceAll(out.Bytes(), []byte("font-family:Liberation Sans"), []byte("font-family:Liberation Sans,Arial,Helvetica,sans-serif")), err
}

// PNG draws the figure as an image.
func (f Figure) PNG() ([]byte, error) {
	const dpi = 120
	var canvas *vgimg.Canvas
	f.draw(pen{png: true}, func(height vg.Length) vg.CanvasSizer {
		canvas = vgimg.NewWith(vgimg.UseWH(figureWidth, height), vgimg.UseDPI(dpi))
		return canvas
	})
	var out bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, canvas.Image())
	return out.Bytes(), err
}
