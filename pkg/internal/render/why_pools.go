package render

import (
	"path"

	"github.com/kubectl-placement/kubectl-placement/pkg/internal/lists"
	"github.com/kubectl-placement/kubectl-placement/pkg/internal/phrase"
	"github.com/kubectl-placement/kubectl-placement/pkg/report"
)

// pools shows whether each pool of a node autoscaler could add a node.
func pools(p *Page, all []report.Pool, most int) {
	// Where a node can come, why it cannot from the other pools is of little interest.
	if len(all) > 0 && all[0].Feasible && !p.Wide {
		all = lists.Filter(all, func(pool report.Pool) bool { return pool.Feasible })
	}
	if p.brevity >= snug {
		most = 1 // The nearest pool decides.
	}
	var rows []row
	shown := 0
	for ; shown < len(all) && (p.Wide || len(rows) < most); shown++ {
		pool := all[shown]
		name := cell{text: path.Base(pool.Name)}
		switch {
		case len(pool.Launching) > 0:
			rows = append(rows, row{name, {text: none, tone: good}, {text: "is launching " + phrase.Few(pool.Launching)}})
		case pool.Feasible:
			text := "could add a node, if the cloud has the capacity" + phrase.Prefixed(" and offers ", phrase.And(pool.Unseen))
			rows = append(rows, row{name, {text: none, tone: good}, {text: text}})
		case pool.Unknown:
			rows = append(rows, row{name, {text: "unknown", tone: caution}, {text: pool.Doubt}})
		}
		for _, o := range pool.Rejections {
			rows = append(rows, row{name, {text: o.Name, tone: bad}, {text: o.Evidence}})
			name = cell{}
		}
	}
	if len(rows) > 0 {
		p.blank()
		p.table([]string{"POOL", "REJECTED BY", "EVIDENCE"}, rows)
		p.more(len(all)-shown, "pool")
	}
}
