package render

import "slices"

// screenLines is the most that a default screen takes at pipeWidth.
const screenLines = 30

// brevity is how much a screen leaves to -o wide in order to fit. Each level includes those before it.
type brevity int

const (
	// roomy leaves out only the rows beyond the limit.
	roomy brevity = iota
	// snug leaves out general advice, routine assumptions and what repeats another line.
	snug
	// cramped gives only one remedy in full.
	cramped
	// bare names what is wrong, and keeps the first remedy.
	bare
)

// reach is how far down its limits a screen goes at each brevity, in percent. Lesser parts go before the last rows do.
var reach = [...]int{roomy: 50, snug: 70, cramped: 85, bare: 100}

// rowLimits are the most rows in each part of a screen, from many to few.
var rowLimits = []int{12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1}

// onOneScreen has draw write with ever more brevity and ever lower limits, until it all fits. Nothing is ever cut off,
// since that could part a command from its harm.
func onOneScreen[Limit any](p *Page, limits []Limit, draw func(draft *Page, limit Limit)) {
	attempt := func(level brevity, limit Limit) *Page {
		draft := &Page{Options: p.Options, brevity: level, reserved: p.reserved}
		draw(draft, limit)
		return draft
	}
	best := attempt(roomy, limits[0])
	for level := roomy; level <= bare && !p.hasRoomFor(best); level++ {
		last := len(limits)*reach[level]/100 - 1
		best = attempt(level, limits[last])
		if !p.hasRoomFor(best) {
			continue
		}
		for _, limit := range limits[:last] {
			if fuller := attempt(level, limit); p.hasRoomFor(fuller) {
				best = fuller
				break
			}
		}
	}
	p.blocks = append(p.blocks, best.blocks...)
}

// wouldFit reports whether a screen still fits once draw has added to it. The screen itself stays as it is.
func (p *Page) wouldFit(draw func(trial *Page)) bool {
	trial := &Page{Options: p.Options, brevity: p.brevity, blocks: slices.Clone(p.blocks)}
	draw(trial)
	return p.hasRoomFor(trial)
}

// isLastResort reports whether a screen is being drawn as short as it can be, with this limit on its rows.
func (p *Page) isLastResort(rows int) bool {
	return p.brevity == bare && rows == rowLimits[len(rowLimits)-1]
}

// hasRoomFor allows more lines in a narrow terminal, where the same words take more.
func (p *Page) hasRoomFor(draft *Page) bool {
	most := screenLines * pipeWidth / min(p.width(), pipeWidth)
	if p.scrolls {
		most *= 3
	}
	return p.Wide || len(draft.textLines())+p.reserved <= most
}
